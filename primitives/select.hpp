#pragma once

#include "primitives/scan.hpp"

namespace lockstep {

/// Keeps the items below a threshold, in order. Prepare once, then enqueue any number of times.
///
///     Select below(device, {.type = ElementType::f32});
///     const Allocation scratch = device.allocate(below.scratch_bytes(in.count));
///     below.enqueue(in, out, count, scratch.buffer(), {Scalar::of(ElementType::f32, 0.5F)});
class Select {
 public:
  static constexpr auto algorithms = Scan::algorithms;
  struct Options {
    ElementType type = ElementType::u32;
    u64 most_items = ~u32{0};  ///< up to this default, counts are 32-bit, which is faster
    ShapeRequest shape = {};
  };
  struct Call {
    Scalar threshold;
    u32 stall_period = 0;  ///< as for Scan
  };

  Select(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// Only the first `out.count` matches are written, and `count`, one u64, counts them all. The
  /// scratch may hold anything, and start at any address.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& count, const Buffer& scratch,
               const Call& call);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  Device& device_;
  Options options_;
  ElementType counter_;
  Shape shape_;
  std::optional<Scan> scan_;                 ///< for `three_phase`
  std::unique_ptr<Kernel> first_;            ///< counts the tiles' matches, or clears their status
  std::unique_ptr<Kernel> scan_run_totals_;  ///< for `runs`
  std::unique_ptr<Kernel> select_;
};

}  // namespace lockstep

#pragma once

#include "primitives/scan/scan.hpp"

namespace lockstep {

/// Keeps, in order, the items that are below a threshold, satisfy a predicate or are flagged.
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
    bool in_place = false;  ///< `out` may begin where `in` does, and likewise the values
    std::optional<ElementType> values = {};  ///< of 32 or 64 bits
    /// An expression in the item `x` and the call's `threshold`, which is both OpenCL C and HIP.
    std::string predicate = {};
    bool has_flags = false;  ///< the call's `flags` decide
    /// Without it, the plan compiles a few shapes, and each call takes the one for its size.
    std::optional<u64> typical_size = {};
  };
  struct Call {
    Scalar threshold = {};  ///< a predicate or flags need none
    u32 stall_period = 0;   ///< as for Scan
    Buffer flags = {};      ///< a u8 for each item, which is kept if that is not 0
  };

  Select(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// Only the first `out.count` matches are written, and `count`, one u64, counts them all. The
  /// scratch may hold anything, and start at any address.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& count, const Buffer& scratch,
               const Call& call);
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
               const Buffer& values_out, const Buffer& count, const Buffer& scratch,
               const Call& call);

  /// For the typical size, or else for `most_items`.
  [[nodiscard]] const Shape& shape() const;

 private:
  class Sized;

  BySize<Sized> versions_;
};

}  // namespace lockstep

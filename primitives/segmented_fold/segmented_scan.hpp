#pragma once

#include <array>
#include <string_view>

#include "primitives/segmented_fold/segment_shares.hpp"

namespace lockstep {

/// Scans each segment of an array on its own.
///
///     SegmentedScan sums(device, {.algebra = {ElementType::f32, ElementType::f32}});
///     const Allocation scratch = device.allocate(sums.scratch_bytes(in.count, offsets.count - 1));
///     sums.enqueue(in, out, offsets, scratch.buffer(), {.mode = ScanMode::exclusive});
class SegmentedScan {
 public:
  static constexpr std::array<std::string_view, 2> algorithms = {"three_phase", "single_pass"};
  struct Options {
    Algebra algebra = {};
    bool in_place = false;                   ///< `out` may be `in`, which needs `three_phase`
    ElementType offsets = ElementType::u64;  ///< or u32
    u64 typical_size = u64{1} << 26U;        ///< only steers the tuning
    ShapeRequest shape = {};
  };
  struct Call {
    ScanMode mode = ScanMode::inclusive;
    std::optional<Scalar> init = {};  ///< of the accumulator type, for every segment
    u32 stall_period = 0;             ///< as for Scan
  };

  SegmentedScan(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n, u64 segments) const {
    return shares_.scratch_bytes(n, segments);
  }
  /// The scan starts again at each offset. It waits on the queue, and throws
  /// a UsageError if offsets descend or pass the end. `out` then holds anything.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& offsets, const Buffer& scratch,
               const Call& call);
  /// The same, but `fault`, which is one u32, gets 0 or one more than a bad offset's index.
  void enqueue_without_waiting(const Buffer& in, const Buffer& out, const Buffer& offsets,
                               const Buffer& fault, const Buffer& scratch, const Call& call);

  [[nodiscard]] const Shape& shape() const { return shares_.shape(); }
  /// The longest chain of additions behind one result, which bounds a float sum's error.
  [[nodiscard]] u64 addition_depth(u64 n, u64 segments) const {
    return shares_.addition_depth(n, segments);
  }
  /// Whether float sums give the same bits on every run.
  [[nodiscard]] bool is_repeatable() const { return shape().algo != "single_pass"; }

 private:
  Device& device_;
  Algebra algebra_;
  bool in_place_;
  SegmentShares shares_;
  std::unique_ptr<Kernel> scan_shares_;
  std::unique_ptr<Kernel> total_tails_, find_carries_;  ///< unless it is a single pass
};

}  // namespace lockstep

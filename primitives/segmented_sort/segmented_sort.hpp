#pragma once

#include "primitives/common/scratch_layout.hpp"
#include "primitives/scan/scan.hpp"

namespace lockstep {

/// Sorts each segment of an array on its own, in BucketSort's order, and keeps ties in order.
/// `enqueue` waits on the queue once, to learn whether the offsets are sound and how many segments
/// are long. `enqueue_without_waiting` never does, so a graph can capture it.
///
///     SegmentedSort sort(device, {.type = ElementType::u32});
///     const Allocation scratch = device.allocate(sort.scratch_bytes(in.count));
///     sort.enqueue(in, out, offsets, scratch.buffer());
class SegmentedSort {
 public:
  static constexpr std::array<std::string_view, 1> algorithms = {"radix"};
  /// Of keys, and of segments.
  static constexpr u64 most_items = ~u32{0} - 1;
  struct Options {
    ElementType type = ElementType::f32;
    std::optional<ElementType> values = {};  ///< of 32 or 64 bits
    bool is_descending = false;
    ElementType offsets = ElementType::u64;  ///< or u32
    u64 typical_size = 1 << 24;              ///< only steers the tuning
    ShapeRequest shape = {};
  };

  SegmentedSort(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// Segment `s` is from `offsets[s]` up to `offsets[s + 1]`, and keys that are in none are copied.
  /// Offsets that descend or pass the end are a UsageError, and nothing is written. The scratch may
  /// hold anything, and start at any address.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& offsets, const Buffer& scratch);
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
               const Buffer& values_out, const Buffer& offsets, const Buffer& scratch);

  /// The same, but bad offsets are reported on the device. `fault` is one u32, which gets 0, or one
  /// more than the index of the first bad offset. Nothing else is then written.
  void enqueue_without_waiting(const Buffer& in, const Buffer& out, const Buffer& offsets,
                               const Buffer& fault, const Buffer& scratch);
  void enqueue_without_waiting(const Buffer& in, const Buffer& out, const Buffer& values_in,
                               const Buffer& values_out, const Buffer& offsets, const Buffer& fault,
                               const Buffer& scratch);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  struct Tables;

  [[nodiscard]] u64 window() const { return shape_.tile() - shape_.tile() / 4; }
  [[nodiscard]] Tables lay_out(u64 n, ScratchLayout& scratch) const;
  [[nodiscard]] PairBuffers keys_alone(const Buffer& in, const Buffer& out) const;
  [[nodiscard]] PairBuffers with_values(const PairBuffers& buffers) const;
  /// Checks the buffers, and lays out the scratch.
  [[nodiscard]] Tables prepare_call(const PairBuffers& buffers, const Buffer& offsets,
                                    const Buffer& scratch) const;
  void sort_and_wait(const PairBuffers& buffers, const Buffer& offsets, const Buffer& scratch);
  void sort_without_waiting(const PairBuffers& buffers, const Buffer& offsets, const Buffer& fault,
                            const Buffer& scratch);
  [[nodiscard]] bool fits_one_launch(u64 n, const Buffer& offsets) const;
  void sort_in_one_launch(const PairBuffers& buffers, const Buffer& offsets, const Buffer& fault,
                          const Tables& tables, u64 longest);
  void sort_short_segments(const PairBuffers& buffers, const Buffer& offsets, const Buffer& fault,
                           const Tables& tables);
  void sort_long_segments(const PairBuffers& buffers, const Tables& tables, u64 tiles);

  Device& device_;
  Options options_;
  Shape shape_;
  Scan scan_;
  std::unique_ptr<Kernel> check_offsets_;
  std::unique_ptr<Kernel> list_windows_;
  std::unique_ptr<Kernel> sort_windows_;
  std::unique_ptr<Kernel> sort_few_segments_;
  std::unique_ptr<Kernel> count_long_tile_;
  std::unique_ptr<Kernel> deal_long_tile_;
};

}  // namespace lockstep

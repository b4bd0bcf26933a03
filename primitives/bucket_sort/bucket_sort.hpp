#pragma once

#include <variant>

#include "primitives/bucket_sort/radix_sort.hpp"
#include "primitives/bucket_sort/sample_sort.hpp"
#include "primitives/tuning/by_size.hpp"

namespace lockstep {

/// Sorts 32- or 64-bit keys, floats in IEEE 754's total order, alone or with values.
///
///     BucketSort sort(device, {.type = ElementType::u32, .most_items = in.count});
///     const Allocation scratch = device.allocate(sort.scratch_bytes(in.count));
///     sort.enqueue(in, out, scratch.buffer());
///
/// By default it is a radix sort, which keeps ties in order and never waits on the queue. The
/// algorithms `staged` and `direct` are a sample sort, which waits once for each level.
class BucketSort {
 public:
  static constexpr std::array<std::string_view, 4> algorithms = {"staged", "direct", "radix",
                                                                 "runs"};
  struct Options {
    ElementType type = ElementType::f32;
    /// Up to this default, positions are 32-bit, which is faster.
    u64 most_items = ~u32{0};
    /// As in SampleSort. Another value than this default asks for that sort.
    u64 sampled_levels = 6;
    ShapeRequest shape = {};
    u64 largest_leaf = ~u64{0};              ///< likewise
    std::optional<ElementType> values = {};  ///< of 32 or 64 bits
    bool is_descending = false;
    /// Without it, a radix sort compiles a few shapes, and each call takes the one for its size.
    std::optional<u64> typical_size = {};
  };

  /// Why these options cannot go together, or an empty string.
  static std::string conflict(const Options& options);

  BucketSort(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// The scratch may hold anything, and start at any address.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch);
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
               const Buffer& values_out, const Buffer& scratch);
  [[nodiscard]] bool waits_on_queue() const {
    return std::holds_alternative<SampleSort>(algorithm_);
  }

  // These are always the sample sort's, which their first use compiles.

  [[nodiscard]] u64 ranges_scratch_bytes(u64 n, u64 ranges) const {
    return sample_sort().ranges_scratch_bytes(n, ranges);
  }
  /// Sorts parts of `keys`, each on its own and in place: ascending, and without values. `ranges`
  /// holds two u64 for each, its beginning and its size. Ranges that overlap or pass the end are a
  /// UsageError, and nothing is written. `spare` is as large as `keys`. It waits on the queue.
  void enqueue_ranges(const Buffer& keys, const Buffer& ranges, const Buffer& spare,
                      const Buffer& scratch);
  [[nodiscard]] u64 leaf_size() const { return sample_sort().leaf_size(); }

  /// For the typical size, or else for `most_items`.
  [[nodiscard]] const Shape& shape() const;

 private:
  SampleSort& sample_sort() const;

  Device& device_;
  Options options_;
  mutable std::variant<BySize<RadixSort>, SampleSort> algorithm_;
  mutable std::optional<SampleSort> for_ranges_;  ///< beside a radix sort
};

}  // namespace lockstep

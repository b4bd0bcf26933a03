#pragma once

#include "core/host_array.hpp"
#include "primitives/bucket_partition/bucket_stages.hpp"

namespace lockstep {

/// Moves items into buckets. An item's bucket is the number of pivots `p` for which `x < p` is
/// false. The stages may be enqueued alone or together.
///
/// Group g of `groups` takes the g-th run of `share_length` items. `counts` and `offsets` are u64
/// tables with a row of `groups` entries for each bucket, and `starts` has `buckets + 1` of u64.
class BucketPartition {
 public:
  static constexpr u64 most_buckets = 4096;
  struct Options {
    ElementType type = ElementType::f32;
    u64 buckets = 1024;
    u64 most_items = ~u32{0};  ///< up to this default, positions are 32-bit, which is faster
    u64 groups = 0;            ///< 0 is `usual_groups(most_items)`
    bool chooses_pivots = false;
    ShapeRequest shape = {};
  };

  BucketPartition(Device& device, const Options& options);

  /// The same on every device, so that the tables are too.
  static u64 usual_groups(u64 n);
  static u64 share_length(u64 n, u64 groups) { return ceil_div(n, 32 * groups) * 32; }
  /// Why the kernels must not be given these pivots, or an empty string. They do not check.
  static std::string pivot_fault(const HostArray& pivots);

  /// It may hold anything, and start at any address.
  [[nodiscard]] u64 scratch_bytes() const;

  /// From a sample that skips NaN. `spare` is as large as `in`, and is overwritten.
  void enqueue_choose_pivots(const Buffer& in, const Buffer& spare, const Buffer& pivots);
  void enqueue_count(const Buffer& in, const Buffer& pivots, const Buffer& counts);
  void enqueue_offsets(const Buffer& counts, const Buffer& offsets, const Buffer& starts,
                       const Buffer& scratch);
  void enqueue_scatter(const Buffer& in, const Buffer& pivots, const Buffer& offsets,
                       const Buffer& out, const Buffer& scratch);
  void enqueue(const Buffer& in, const Buffer& pivots, const Buffer& out, const Buffer& starts,
               const Buffer& scratch);

  [[nodiscard]] const Shape& shape() const { return stages_.shape(); }
  [[nodiscard]] const Shape& count_shape() const { return stages_.count_shape(); }

 private:
  [[nodiscard]] u64 table_size() const { return options_.buckets * options_.groups; }
  [[nodiscard]] Segments whole(const Buffer& in, const Buffer& pivots) const;

  void scatter(const Buffer& in, const Buffer& pivots, const Buffer& offsets, const Buffer& out,
               const Buffer& cursors);

  Device& device_;
  Options options_;
  BucketStages stages_;
  std::optional<PivotSampler> sampler_;
};

}  // namespace lockstep

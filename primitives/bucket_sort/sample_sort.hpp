// A sample sort (Leischner, Osipov and Sanders, 2010).
//
// How it works. Each level draws pivots from a sample of every large bucket, and partitions the
// bucket by them. Keys equal to a repeated pivot are finished. Buckets that fit a tile are sorted
// in local memory, by cell_sort.inc, and the others go to the next level.
//
// Its limits: it is not stable, moves no values, and waits on the queue once for each level.
#pragma once

#include "primitives/bucket_partition/bucket_stages.hpp"
#include "primitives/common/scratch_layout.hpp"

namespace lockstep {

/// Sorts 32- or 64-bit keys, floats in IEEE 754's total order.
class SampleSort {
 public:
  struct Options {
    ElementType type = ElementType::f32;
    u64 most_items = ~u32{0};  ///< up to this default, positions are 32-bit, which is faster
    /// Later levels split each bucket's range of keys evenly, so no input takes more than about 40.
    u64 sampled_levels = 6;
    ShapeRequest shape = {};  ///< of the count and scatter stages
    /// A leaf whose keys crowd into a small part of its range is sorted faster if it is small.
    u64 largest_leaf = ~u64{0};
  };

  SampleSort(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch);

  [[nodiscard]] u64 ranges_scratch_bytes(u64 n, u64 ranges) const;
  /// Sorts parts of `keys` that do not overlap, each on its own and in place. `ranges` holds two
  /// u64 for each: its beginning and its size. `spare` is as large as `keys`, and is overwritten.
  /// Returns the low 32 bits of the last range's beginning, which saves its caller a wait.
  u32 enqueue_ranges(const Buffer& keys, const Buffer& ranges, const Buffer& spare,
                     const Buffer& scratch);
  /// A range of up to this many keys needs no partitioning.
  [[nodiscard]] u64 leaf_size() const { return sampler_.shape().tile(); }

  [[nodiscard]] const Shape& shape() const { return stages_.shape(); }

 private:
  struct Tables;
  /// What `list_buckets` counts.
  struct Counters {
    u32 leaves;
    u32 runs;
    u32 segments;
    u32 segment_tiles;
    u32 most_segment_tiles;
    u32 last_begin;
  };

  [[nodiscard]] Tables lay_out(u64 n, u64 ranges, ScratchLayout& scratch) const;
  [[nodiscard]] u64 buckets_for(u64 segment_size) const;
  [[nodiscard]] Segments plan_level(Segments segments, u64 total, u64 largest, u64 capacity) const;
  [[nodiscard]] Segments plan_listed(const Buffer& list, const Counters& found, u64 capacity) const;
  void sort_segments(Segments segments, Buffer from, const Buffer& out, const Buffer& spare,
                     const Tables& tables);
  Counters partition(u64 level, const Segments& segments, const Buffer& from, const Buffer& to,
                     const Tables& tables);

  Device& device_;
  Options options_;
  u64 most_buckets_;
  u64 busy_groups_;  ///< enough to fill the device
  BucketStages stages_;
  PivotSampler sampler_;
  std::unique_ptr<Kernel> clear_counters_;
  std::unique_ptr<Kernel> spread_pivots_;
  std::unique_ptr<Kernel> list_ranges_;
  std::unique_ptr<Kernel> list_buckets_;
  std::unique_ptr<Kernel> sort_leaves_;
  std::unique_ptr<Kernel> fill_runs_;
};

}  // namespace lockstep

// The kernels that BucketPartition and SampleSort share, on any number of segments at once.
#pragma once

#include "primitives/scan/scan.hpp"

namespace lockstep {

/// Which parts of an array are partitioned, and how finely.
struct Segments {
  Buffer list;         ///< four u64 for each; unread if `whole_size` is set
  u64 whole_size = 0;  ///< of the one segment that is the whole array
  u64 count = 1;
  u32 buckets = 2;  ///< of each segment; its pivots start at a multiple of this
  u32 shares = 1;   ///< groups that count each segment
  u64 largest = 0;  ///< at least the size of any

  [[nodiscard]] u64 table_size() const { return count * buckets * shares; }
};

class BucketStages {
 public:
  static constexpr std::array<std::string_view, 2> algorithms = {"staged", "direct"};
  struct Options {
    ElementType type;
    bool is_sorting;  ///< in total order, with repeated pivots set aside; otherwise by `<`
    u64 most_buckets;
    u64 most_items;
    ShapeRequest shape;
  };

  BucketStages(Device& device, const Options& options);

  void count(const Segments& segments, const Buffer& in, const Buffer& pivots,
             const Buffer& counts);
  [[nodiscard]] u64 offsets_scratch_bytes(u64 table_size) const {
    return scan_.scratch_bytes(table_size);
  }
  /// `offsets` may not be `counts`.
  void offsets(const Buffer& counts, const Buffer& offsets, const Buffer& scratch) {
    scan_.enqueue(counts, offsets, scratch, {.mode = ScanMode::exclusive});
  }
  /// For one segment.
  void starts(const Segments& segments, const Buffer& counts, const Buffer& offsets,
              const Buffer& starts);
  /// The scratch holds a u64 for each bucket.
  void scatter(const Segments& segments, const Buffer& in, const Buffer& pivots,
               const Buffer& offsets, const Buffer& out, const Buffer& scratch);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Shape& count_shape() const { return count_shape_; }

 private:
  Device& device_;
  Shape shape_;
  Shape count_shape_;
  ElementType index_;  ///< of the table that the scatter reads
  Scan scan_;
  std::unique_ptr<Kernel> count_;
  std::unique_ptr<Kernel> starts_;
  std::unique_ptr<Kernel> start_cursors_;  ///< null for a direct scatter
  std::unique_ptr<Kernel> scatter_;
};

/// Chooses pivots on the device, from a sample. Its program also holds the sort's own kernels.
class PivotSampler {
 public:
  /// The last two steer a sort's tile.
  PivotSampler(Device& device, ElementType type, bool is_sorting, std::optional<Path> path,
               u64 most_items = ~u32{0}, u64 largest_tile = ~u64{0});

  /// `spare` is as large as `in`, and the segments' parts of it are overwritten.
  void choose(const Segments& segments, u64 samples_per_bucket, const Buffer& in,
              const Buffer& spare, const Buffer& pivots);

  /// That of its tile sort.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Program& program() const { return *program_; }

 private:
  Device& device_;
  Shape shape_;
  std::shared_ptr<const Program> program_;
  std::unique_ptr<Kernel> sort_samples_;
  std::unique_ptr<Kernel> pick_pivots_;
};

}  // namespace lockstep

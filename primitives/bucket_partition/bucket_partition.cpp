#include "primitives/bucket_partition/bucket_partition.hpp"

#include <fmt/format.h>

#include <cmath>

#include "primitives/common/scratch_layout.hpp"

namespace lockstep {
namespace {

constexpr ElementType table_entry = ElementType::u64;

BucketPartition::Options completed(BucketPartition::Options options) {
  if (options.buckets < 2 || options.buckets > BucketPartition::most_buckets) {
    throw UsageError(fmt::format("there may be 2 to {} buckets", BucketPartition::most_buckets));
  }
  if (options.groups == 0) options.groups = BucketPartition::usual_groups(options.most_items);
  if (options.groups > ~u32{0} ||
      BucketPartition::share_length(options.most_items, options.groups) > ~u32{0}) {
    throw Unsupported("launch_size",
                      "a group counts fewer than 2^32 items, so more groups are needed");
  }
  return options;
}

}  // namespace

BucketPartition::BucketPartition(Device& device, const Options& options)
    : device_(device),
      options_(completed(options)),
      stages_(device, {options.type, false, options.buckets, options.most_items, options.shape}) {
  if (options.chooses_pivots) sampler_.emplace(device, options.type, false, options.shape.path);
}

u64 BucketPartition::usual_groups(u64 n) {
  constexpr u64 least_share = 1 << 14;
  constexpr u64 enough_for_a_large_gpu = 1056;
  return std::clamp<u64>(ceil_div(n, least_share), 1, enough_for_a_large_gpu);
}

std::string BucketPartition::pivot_fault(const HostArray& pivots) {
  for (u64 index = 0; index < pivots.size(); ++index) {
    const Scalar pivot = pivots.at(index);
    if (std::isnan(pivot.number())) return fmt::format("pivot {} is NaN", index);
    if (index > 0 && pivot.number() < pivots.at(index - 1).number()) {
      return fmt::format("pivots must ascend, but {} follows {}", pivot.text(),
                         pivots.at(index - 1).text());
    }
  }
  return "";
}

u64 BucketPartition::scratch_bytes() const {
  ScratchLayout layout;
  layout.take(table_entry, 2 * table_size());
  layout.take(ElementType::u8, stages_.offsets_scratch_bytes(table_size()));
  return layout.bytes_to_ask();
}

Segments BucketPartition::whole(const Buffer& in, const Buffer& pivots) const {
  require_buffer("in", in, options_.type, in.count);
  require_buffer("pivots", pivots, options_.type, options_.buckets - 1);
  if (in.count > options_.most_items) {
    throw UsageError(
        fmt::format("this partition was prepared for at most {} items", options_.most_items));
  }
  return {{pivots.handle},
          in.count,
          1,
          static_cast<u32>(options_.buckets),
          static_cast<u32>(options_.groups),
          in.count};
}

void BucketPartition::enqueue_choose_pivots(const Buffer& in, const Buffer& spare,
                                            const Buffer& pivots) {
  if (!sampler_) throw UsageError("this partition was not prepared to choose pivots");
  require_buffer("spare", spare, options_.type, in.count);
  // With this many, a bucket of uniform data passes 4 times the mean about once in 10^12.
  constexpr u64 samples_per_bucket = 16;
  sampler_->choose(whole(in, pivots), samples_per_bucket, in, spare, pivots);
}

void BucketPartition::enqueue_count(const Buffer& in, const Buffer& pivots, const Buffer& counts) {
  require_buffer("counts", counts, table_entry, table_size());
  stages_.count(whole(in, pivots), in, pivots, counts);
}

void BucketPartition::enqueue_offsets(const Buffer& counts, const Buffer& offsets,
                                      const Buffer& starts, const Buffer& scratch) {
  require_buffer("counts", counts, table_entry, table_size());
  require_buffer("starts", starts, table_entry, options_.buckets + 1);
  stages_.offsets(counts.slice(0, table_size()), offsets, scratch);
  stages_.starts({{}, 0, 1, static_cast<u32>(options_.buckets), static_cast<u32>(options_.groups)},
                 counts, offsets, starts);
}

void BucketPartition::enqueue_scatter(const Buffer& in, const Buffer& pivots, const Buffer& offsets,
                                      const Buffer& out, const Buffer& scratch) {
  scatter(in, pivots, offsets, out,
          aligned_scratch(device_, scratch, with_room_to_align(options_.buckets * sizeof(u64))));
}

void BucketPartition::scatter(const Buffer& in, const Buffer& pivots, const Buffer& offsets,
                              const Buffer& out, const Buffer& cursors) {
  require_buffer("offsets", offsets, table_entry, table_size());
  require_buffer("out", out, options_.type, in.count);
  require_apart(device_, in, out);
  stages_.scatter(whole(in, pivots), in, pivots, offsets, out, cursors);
}

void BucketPartition::enqueue(const Buffer& in, const Buffer& pivots, const Buffer& out,
                              const Buffer& starts, const Buffer& scratch) {
  require_apart(device_, in, out);
  ScratchLayout layout(device_, scratch, scratch_bytes());
  const Buffer counts = layout.take(table_entry, table_size());
  const Buffer offsets = layout.take(table_entry, table_size());
  enqueue_count(in, pivots, counts);
  enqueue_offsets(counts, offsets, starts,
                  layout.take(ElementType::u8, stages_.offsets_scratch_bytes(table_size())));
  scatter(in, pivots, offsets, out, counts);
}

}  // namespace lockstep

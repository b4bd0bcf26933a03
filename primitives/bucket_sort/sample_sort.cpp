#include "primitives/bucket_sort/sample_sort.hpp"

#include "primitives/common/plan_support.hpp"

namespace lockstep {
namespace {

constexpr ElementType entry = ElementType::u64;
constexpr u64 segment_entries = 4;
/// With fewer, repeated pivots could not set a key aside.
constexpr u64 least_buckets = 4;

/// Few on a checker, so that small cases reach several levels.
u64 most_buckets_on(const DeviceInfo& device) {
  return device.kind == DeviceKind::checker ? 16 : 1024;
}

/// Ranking a sample takes a bisection of each of its tiles, so it should fill few. The whole array
/// gets more, since an uneven first split would overfill the buckets of every level below.
u64 samples_per_bucket(const Segments& segments, u64 tile) {
  const u64 usual = std::clamp<u64>(4 * tile / std::max<u64>(segments.buckets, 64), 4, 16);
  return segments.whole_size > 0 ? 4 * usual : usual;
}

}  // namespace

/// The scratch, cut up. Every part is in the one allocation.
struct SampleSort::Tables {
  u64 capacity;  ///< of the count table, which also bounds a level's buckets
  Buffer pivots = {};
  Buffer counts = {};
  Buffer offsets = {};
  Buffer scan = {};
  Buffer leaves = {};
  Buffer runs = {};
  std::array<Buffer, 2> segments = {};
  Buffer counters = {};
};

SampleSort::SampleSort(Device& device, const Options& options)
    : device_(device),
      options_(options),
      most_buckets_(most_buckets_on(device.info())),
      busy_groups_(8 * device.info().compute_units),
      stages_(device, {options.type, true, most_buckets_, options.most_items, options.shape}),
      sampler_(device, options.type, true, options.shape.path, options.most_items,
               options.largest_leaf),
      clear_counters_(sampler_.program().kernel("clear_counters")),
      spread_pivots_(sampler_.program().kernel("spread_pivots")),
      list_ranges_(sampler_.program().kernel("list_ranges")),
      list_buckets_(sampler_.program().kernel("list_buckets")),
      sort_leaves_(sampler_.program().kernel("sort_leaves")),
      fill_runs_(sampler_.program().kernel("fill_runs")) {}

SampleSort::Tables SampleSort::lay_out(u64 n, u64 ranges, ScratchLayout& scratch) const {
  const u64 most_segments = n / leaf_size() + 1;
  Tables tables{std::max<u64>(16, leaf_size() / 128) * most_segments};
  tables.pivots = scratch.take(options_.type, tables.capacity);
  tables.counts = scratch.take(entry, tables.capacity);
  tables.offsets = scratch.take(entry, tables.capacity);
  tables.scan = scratch.take(ElementType::u8, stages_.offsets_scratch_bytes(tables.capacity));
  // A leaf ends at a large bucket, at the end of a work-item's buckets, or with the next one too
  // large to join it. Each of those needs a tile of keys or a segment, or a few dozen buckets.
  tables.leaves = scratch.take(entry, segment_entries * std::max(5 * most_segments, ranges));
  tables.runs = scratch.take(entry, segment_entries * most_segments);
  for (Buffer& list : tables.segments) list = scratch.take(entry, segment_entries * most_segments);
  tables.counters = scratch.take(ElementType::u32, sizeof(Counters) / sizeof(u32));
  return tables;
}

u64 SampleSort::scratch_bytes(u64 n) const {
  ScratchLayout scratch;
  scratch.take(options_.type, n);
  return scratch.bytes() + ranges_scratch_bytes(n, 0);
}

u64 SampleSort::ranges_scratch_bytes(u64 n, u64 ranges) const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(n, ranges, scratch));
  return scratch.bytes_to_ask();
}

u64 SampleSort::buckets_for(u64 segment_size) const {
  // Buckets of a quarter of a tile seldom overflow one, and pack into nearly full leaves. The
  // levels that it takes to get there share the splitting evenly.
  const u64 wanted = ceil_div(4 * segment_size, leaf_size());
  const u64 bits = std::bit_width(wanted - wanted / 4 - 1);
  const u64 levels = ceil_div(bits, std::bit_width(most_buckets_ - 1));
  const u64 level_bits = ceil_div(bits, levels);
  // Beyond 256 buckets a scatter's runs are short, which costs more than buckets of half a tile.
  constexpr u64 cheap_bits = 8;
  const bool is_cheap_enough =
      level_bits > cheap_bits && segment_size >> (cheap_bits * levels) <= leaf_size() * 9 / 16;
  return u64{1} << (is_cheap_enough ? cheap_bits : level_bits);
}

Segments SampleSort::plan_level(Segments segments, u64 total, u64 largest, u64 capacity) const {
  const u64 room = capacity / segments.count;
  const u64 buckets =
      std::clamp(buckets_for(ceil_div(total, segments.count)), least_buckets, std::bit_floor(room));
  const u64 shares = std::min({ceil_div(largest * busy_groups_, total),
                               ceil_div(largest, 2 * stages_.shape().tile()), room / buckets});
  segments.buckets = static_cast<u32>(buckets);
  segments.largest = largest;
  segments.shares = static_cast<u32>(shares);
  if (largest / shares >= u64{1} << 31U)
    throw Error("a bucket is too large for its groups to count");
  return segments;
}

SampleSort::Counters SampleSort::partition(u64 level, const Segments& segments, const Buffer& from,
                                           const Buffer& to, const Tables& tables) {
  const Extent& wg = sampler_.shape().wg;
  launch_groups(device_, *clear_counters_, 1, wg, {tables.counters}, {});
  if (level < options_.sampled_levels) {
    sampler_.choose(segments, samples_per_bucket(segments, leaf_size()), from, to, tables.pivots);
  } else {
    launch_groups(device_, *spread_pivots_, segments.count, wg, {tables.pivots, segments.list},
                  {segments.whole_size, segments.buckets});
  }
  const Buffer counts = tables.counts.slice(0, segments.table_size());
  stages_.count(segments, from, tables.pivots, counts);
  stages_.offsets(counts, tables.offsets, tables.scan);

  // A long list packs its leaves better, but takes its time where the buckets are too few to hide
  // that.
  const bool are_few =
      segments.count * segments.buckets <= std::min<u64>(tables.capacity / 8, 1 << 14);
  const u32 listed = are_few ? 4 : 32;
  const u64 listers = segments.count * ceil_div(segments.buckets, listed);
  launch_groups(
      device_, *list_buckets_, ceil_div(listers, wg.x), wg, {tables.pivots},
      {KernelArg::base_of(tables.counters), tables.offsets.offset, segments.list.offset,
       tables.leaves.offset, tables.runs.offset, tables.segments.at((level + 1) % 2).offset,
       KernelArg::base_of(tables.counters), tables.counters.offset, segments.whole_size,
       segments.count, segments.buckets, segments.shares, listed});
  stages_.scatter(segments, from, tables.pivots, tables.offsets, to, tables.counts);
  return read_value<Counters>(device_, tables.counters);
}

void SampleSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch) {
  const u64 n = in.count;
  ScratchLayout layout(device_, scratch, scratch_bytes(n));
  const Buffer spare = layout.take(options_.type, n);
  const Tables tables = lay_out(n, 0, layout);
  if (n <= leaf_size()) {
    launch_groups(device_, *sort_leaves_, ceil_div(n, leaf_size()), sampler_.shape().wg,
                  {in, out, tables.leaves}, {n});
    return;
  }
  sort_segments(plan_level({tables.segments[0], n}, n, n, tables.capacity), in, out.slice(0, n),
                spare, tables);
}

u32 SampleSort::enqueue_ranges(const Buffer& keys, const Buffer& ranges, const Buffer& spare,
                               const Buffer& scratch) {
  const u64 count = ranges.count / 2;
  require_buffer("keys", keys, options_.type, keys.count);
  require_buffer("spare", spare, options_.type, keys.count);
  require_buffer("ranges", ranges, entry, 2 * count);
  require_prepared_size("sort", keys.count, options_.most_items);
  ScratchLayout layout(device_, scratch, ranges_scratch_bytes(keys.count, count));
  const Tables tables = lay_out(keys.count, count, layout);
  const Extent& wg = sampler_.shape().wg;
  launch_groups(device_, *clear_counters_, 1, wg, {tables.counters}, {});
  launch_groups(device_, *list_ranges_, ceil_div(count, wg.x), wg,
                {ranges, tables.leaves, tables.segments[0], tables.counters}, {count});
  const Counters found = read_value<Counters>(device_, tables.counters);
  launch_groups(device_, *sort_leaves_, found.leaves, wg, {keys, keys, tables.leaves}, {u64{0}});
  if (found.segments > 0) {
    sort_segments(plan_listed(tables.segments[0], found, tables.capacity), keys, keys,
                  spare.slice(0, keys.count), tables);
  }
  return found.last_begin;
}

Segments SampleSort::plan_listed(const Buffer& list, const Counters& found, u64 capacity) const {
  return plan_level({list, 0, found.segments}, found.segment_tiles * leaf_size(),
                    found.most_segment_tiles * leaf_size(), capacity);
}

void SampleSort::sort_segments(Segments segments, Buffer from, const Buffer& out,
                               const Buffer& spare, const Tables& tables) {
  const Extent& wg = sampler_.shape().wg;
  for (u64 level = 0;; ++level) {
    const bool is_in_spare = level % 2 == 0;
    const Buffer to = is_in_spare ? spare : out;
    const Counters found = partition(level, segments, from, to, tables);
    launch_groups(device_, *sort_leaves_, found.leaves, wg, {to, out, tables.leaves}, {u64{0}});
    if (is_in_spare && found.runs > 0) {
      const u64 shares =
          std::min(ceil_div(4 * busy_groups_, found.runs), ceil_div(out.count, leaf_size()));
      launch_groups(device_, *fill_runs_, found.runs * shares, wg, {out, tables.runs},
                    {static_cast<u32>(shares)});
    }
    if (found.segments == 0) return;
    segments = plan_listed(tables.segments.at((level + 1) % 2), found, tables.capacity);
    from = to;
  }
}

}  // namespace lockstep

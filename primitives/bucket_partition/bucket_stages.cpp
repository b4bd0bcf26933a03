#include "primitives/bucket_partition/bucket_stages.hpp"

#include <fmt/format.h>

#include "primitives/block_sort/block_sort.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/common/plan_support.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes buckets_defaults("buckets",
                                     {
                                         {Family::hopper, any_size, "staged", 512, 40},
                                         {Family::gpu, any_size, "staged", 256, 32},
                                         {Family::cpu, any_size, "direct", 16, 32},
                                         {Family::checker, small_on_checker, "staged", 16, 32},
                                         {Family::checker, any_size, "staged", 64, 32},
                                     });

// A bucket sort's leaves. With fewer than 16 items, their cells often overflow.
const DefaultShapes leaves_defaults("leaves",
                                    {
                                        {Family::hopper, 256 << 20, "network", 256, 64, 1, 0, 4},
                                        {Family::hopper, any_size, "network", 512, 64, 1, 0, 4},
                                        {Family::hopper, any_size, "network", 256, 128},
                                        {Family::gpu, any_size, "network", 256, 64, 1, 0, 4},
                                        {Family::gpu, any_size, "network", 128, 128},
                                        {Family::cpu, any_size, "network", 64, 64, 1, 0, 4},
                                        {Family::cpu, any_size, "network", 16, 128},
                                        {Family::checker, small_on_checker, "network", 8, 32},
                                        {Family::checker, any_size, "network", 64, 32},
                                    });

constexpr ElementType local_counter = ElementType::u32;
/// The kernel counts what is left of one in an i32.
constexpr u64 longest_staged_share = (u64{1} << 31U) - 1;
const Algebra table_sum{ElementType::u64, ElementType::u64};

}  // namespace

BucketStages::BucketStages(Device& device, const Options& options)
    : device_(device), scan_(device, {.algebra = table_sum, .typical_size = 1 << 18}) {
  const DeviceInfo& info = device.info();
  const u64 key_bytes = size_of(options.type);
  if (key_bytes < 4) throw UsageError("buckets take 32- and 64-bit types");
  require_one_dimension("a bucket stage", options.shape);
  const u64 nodes = std::bit_ceil(options.most_buckets);
  const u64 index_bytes = options.most_items > ~u32{0} ? 8 : 4;
  const u64 direct_bytes = nodes * (sizeof(u32) + key_bytes);
  const u64 cursor_bytes = nodes * index_bytes;

  // Where the tables leave little room for a tile, staging is not worth it; and where they leave
  // none, the search reads the pivots themselves.
  ShapeRequest request = options.shape;
  if (!request.algo && direct_bytes + cursor_bytes > info.local_bytes / 2) request.algo = "direct";
  if (index_bytes == 8 && !info.has(feature::atomics64))
    request.algo = request.algo.value_or("direct");
  const bool has_tree =
      direct_bytes + (request.algo == "direct" ? 0 : cursor_bytes) < info.local_bytes;
  const auto local_bytes = [&](const Shape& shape) {
    const u64 tables = has_tree ? direct_bytes : nodes * sizeof(u32) + 16;
    if (shape.algo == "direct") return tables;
    return tables + cursor_bytes + (shape.tile() + 1) * key_bytes +
           group_scratch_bytes(shape, info, local_counter);
  };
  shape_ = resolve_shape(device,
                         {"buckets", key_bytes, options.most_items,
                          options.is_sorting ? "bucket_sort" : "bucket_partition", options.type},
                         request, algorithms, local_bytes);
  const bool is_staged = shape_.algo == "staged";
  if (is_staged && index_bytes == 8)
    info.require(feature::atomics64, "algo=staged from 2^32 items");
  index_ = is_staged ? unsigned_type(index_bytes) : ElementType::u64;

  const auto build = [&](const Shape& shape) {
    // The cells and the staged buckets only save time, so they never cost a shape its place.
    const u64 cells = 2 * nodes;
    const u64 cell_bytes = cells * sizeof(u16) + 2 * key_bytes;
    const u64 room = info.local_bytes - local_bytes(shape);
    const bool has_cells = has_tree && cell_bytes <= room;
    const bool stages_buckets = (has_cells ? cell_bytes : 0) + shape.tile() * sizeof(u16) <= room;
    const std::string parameters =
        key_parameters(options.type,
                       options.is_sorting ? KeyOrder::ascending : KeyOrder::less_than) +
        algebra_parameters({local_counter, local_counter}) + shape_parameters(shape) +
        fmt::format(
            "typedef {} INDEX;\n#define ADVANCE_CURSOR global_add{}\n#define MOST_LEVELS {}\n"
            "#define HAS_TREE {:d}\n#define MOST_CELLS {}\n#define IS_F32 {:d}\n"
            "#define IS_STAGED {:d}\n#define STAGES_BUCKETS {:d}\n#define IS_SORTING {:d}\n",
            name_of(index_), index_bytes == 8 ? "64" : "", std::countr_zero(nodes), has_tree,
            has_cells ? cells : 0, options.type == ElementType::f32, is_staged, stages_buckets,
            options.is_sorting);
    return device.build({parameters, {"bucket_stages"}, {}, "", shape.wg.x});
  };
  // A scatter wants the largest tile. A count does better with few registers and more groups.
  count_shape_ = shape_;
  if (!request.items && info.kind == DeviceKind::gpu)
    count_shape_.items = std::min<u64>(shape_.items, shape_.wg.x < 512 ? 8 : 4);
  count_ = build(count_shape_)->kernel("count_buckets");
  const auto program = build(shape_);
  starts_ = program->kernel("find_starts");
  if (is_staged) start_cursors_ = program->kernel("start_cursors");
  scatter_ = program->kernel("scatter_buckets");
}

void BucketStages::count(const Segments& segments, const Buffer& in, const Buffer& pivots,
                         const Buffer& counts) {
  launch_groups(device_, *count_, segments.count * segments.shares, shape_.wg,
                {in, pivots, segments.list, counts},
                {segments.whole_size, segments.buckets, segments.shares});
}

void BucketStages::starts(const Segments& segments, const Buffer& counts, const Buffer& offsets,
                          const Buffer& starts) {
  device_.launch(
      *starts_, {{1}, shape_.wg},
      {KernelArg::base_of(counts), counts.offset, KernelArg::base_of(offsets), offsets.offset,
       KernelArg::base_of(starts), starts.offset, segments.buckets, segments.shares});
}

void BucketStages::scatter(const Segments& segments, const Buffer& in, const Buffer& pivots,
                           const Buffer& offsets, const Buffer& out, const Buffer& scratch) {
  Buffer table = offsets;
  u64 shares = segments.shares;
  u64 length = 0;
  if (start_cursors_) {
    table = scratch_as(scratch, index_, segments.count * segments.buckets);
    launch_groups(device_, *start_cursors_, segments.count, shape_.wg,
                  {segments.list, offsets, table},
                  {segments.whole_size, segments.buckets, segments.shares});
    // Short shares keep the resident groups on few segments, and so on few cursors. Where most
    // would be empty, for segments far smaller than the largest, they are longer.
    constexpr u64 tiles_per_share = 3;
    const u64 tile = shape_.tile();
    const u64 tiles = ceil_div(segments.largest, tile * (in.count / tile / segments.count + 1));
    length = tile * std::clamp(tiles, tiles_per_share, longest_staged_share / tile);
    shares = ceil_div(segments.largest, length);
  }
  launch_groups(device_, *scatter_, segments.count * shares, shape_.wg,
                {in, pivots, segments.list, table, out},
                {segments.whole_size, segments.buckets, static_cast<u32>(shares), length});
}

PivotSampler::PivotSampler(Device& device, ElementType type, bool is_sorting,
                           std::optional<Path> path, u64 most_items, u64 largest_tile)
    : device_(device) {
  const auto local_bytes = [&](const Shape& shape) {
    return group_sort_bytes(shape, size_of(type), 0) +
           group_scratch_bytes(shape, device.info(), local_counter) + 2 * size_of(type);
  };
  shape_ = resolve_shape(device, {is_sorting ? "leaves" : "sort_words", size_of(type), most_items},
                         {.path = path}, BlockSort::algorithms, local_bytes);
  while (shape_.tile() > largest_tile && shape_.wg.x > 1) shape_.wg.x /= 2;
  const std::string parameters =
      algebra_parameters({local_counter, local_counter}) +
      key_parameters(type, KeyOrder::ascending) + shape_parameters(shape_) +
      fmt::format("#define ALGO_NETWORK\n#define IS_SORTING {:d}\n#define IS_SKIPPED(key) {}\n",
                  is_sorting, is_sorting ? "false" : is_nan_expression(type));
  ProgramSource source{parameters, {is_sorting ? "bucket_sort" : "pivots"}, {}, "", shape_.wg.x};
  // Its divisions would be optimised into a `freeze`, which Oclgrind cannot run.
  source.is_checked_as_written = true;
  program_ = device.build(source);
  sort_samples_ = program_->kernel("sort_samples");
  pick_pivots_ = program_->kernel("pick_pivots");
}

void PivotSampler::choose(const Segments& segments, u64 samples_per_bucket, const Buffer& in,
                          const Buffer& spare, const Buffer& pivots) {
  const u64 most = std::clamp<u64>(in.count, 1, samples_per_bucket * segments.buckets);
  const u64 groups = ceil_div(most, shape_.wg.x);
  const auto wanted = static_cast<u32>(groups * shape_.wg.x);
  launch_groups(device_, *sort_samples_, segments.count * ceil_div(wanted, shape_.tile()),
                shape_.wg, {in, spare, segments.list}, {segments.whole_size, wanted});
  launch_groups(device_, *pick_pivots_, segments.count * groups, shape_.wg,
                {spare, pivots, segments.list}, {segments.whole_size, wanted, segments.buckets});
}

}  // namespace lockstep

#include "primitives/segmented_sort/segmented_sort.hpp"

#include <fmt/format.h>

#include "primitives/bucket_sort/radix_tile.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/common/offsets.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes segmented_sort_defaults("segmented_sort",
                                            {

                                                {Family::gpu, any_size, "radix", 256, 48},
                                                {Family::cpu, any_size, "radix", 32, 192},
                                                {Family::checker, any_size, "radix", 64, 32},
                                            });

/// As in segment_windows.inc and segmented_sort.inc.
struct SegmentSummary {
  u32 inverted_fault;
  u32 long_tiles;
  u32 fault;  ///< as a caller gets it
};
constexpr u64 window_words = 6;
constexpr u64 long_tile_words = 3;

Shape shape_for(Device& device, const SegmentedSort::Options& options) {
  if (size_of(options.type) < 4 || size_of(options.values.value_or(options.type)) < 4)
    throw UsageError("a segmented sort takes 32- and 64-bit types");
  require_offset_type(options.offsets);
  require_one_dimension("a segmented sort", options.shape);
  const DeviceInfo& info = device.info();
  const auto local_bytes = [&](const Shape& shape) {
    return shape.tile() * (size_of(options.type) + sizeof(u16)) +
           std::max(shape.tile() * sizeof(u16), radix_digits * sizeof(u32)) +
           cursors_bytes(shape, info) + group_scratch_bytes(shape, info, ElementType::u32) + 32;
  };
  Shape shape = resolve_shape(device,
                              {"segmented_sort", size_of(options.type), options.typical_size,
                               "bucket_sort/segments", options.type},
                              options.shape, SegmentedSort::algorithms, local_bytes);
  if (shape.tile() > 1 << 16)
    throw Unsupported("resources", "a segmented sort's tile holds at most 65536 keys");
  return shape;
}

}  // namespace

struct SegmentedSort::Tables {
  Buffer spare;
  Buffer spare_values;
  Buffer summary;
  Buffer windows;
  Buffer long_tiles;
  Buffer table;
  Buffer scan;
};

SegmentedSort::SegmentedSort(Device& device, const Options& options)
    : device_(device),
      options_(options),
      shape_(shape_for(device, options)),
      scan_(device, {{ElementType::u32, ElementType::u32}, true, 1 << 22, {.path = shape_.path}}) {
  const auto program = device.build(
      {key_parameters(options.type,
                      options.is_descending ? KeyOrder::descending : KeyOrder::ascending) +
           value_parameters(options.type, options.values) +
           algebra_parameters({ElementType::u32, ElementType::u32}) + shape_parameters(shape_) +
           fmt::format("typedef {} OFFSET;\n#define WINDOW {}\n", name_of(options.offsets),
                       window()),
       {"segmented_sort"},
       {},
       "",
       shape_.wg.x});
  check_offsets_ = program->kernel("check_offsets");
  list_windows_ = program->kernel("list_windows");
  sort_windows_ = program->kernel("sort_windows");
  sort_few_segments_ = program->kernel("sort_few_segments");
  count_long_tile_ = program->kernel("count_long_tile");
  deal_long_tile_ = program->kernel("deal_long_tile");
}

SegmentedSort::Tables SegmentedSort::lay_out(u64 n, ScratchLayout& scratch) const {
  const u64 windows = ceil_div(n, window());
  // A window has at most one long segment, and that at most one tile that is not full.
  const u64 tiles = n / shape_.tile() + windows;
  return {.spare = scratch.take(options_.type, n),
          .spare_values =
              scratch.take(options_.values.value_or(options_.type), options_.values ? n : 0),
          .summary = scratch.take(ElementType::u32, sizeof(SegmentSummary) / sizeof(u32)),
          .windows = scratch.take(ElementType::u32, window_words * windows),
          .long_tiles = scratch.take(ElementType::u32, long_tile_words * tiles),
          .table = scratch.take(ElementType::u32, radix_digits * tiles),
          .scan = scratch.take(ElementType::u8, scan_.scratch_bytes(radix_digits * tiles))};
}

u64 SegmentedSort::scratch_bytes(u64 n) const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(n, scratch));
  return scratch.bytes_to_ask();
}

PairBuffers SegmentedSort::keys_alone(const Buffer& in, const Buffer& out) const {
  if (options_.values) throw UsageError("this sort was prepared for values, and was given none");
  require_apart(device_, in, out);
  return {in, out, in, out};
}

PairBuffers SegmentedSort::with_values(const PairBuffers& buffers) const {
  if (!options_.values) throw UsageError("this sort was not prepared for values");
  require_values(device_, buffers, *options_.values, buffers.in.count);
  return buffers;
}

void SegmentedSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& offsets,
                            const Buffer& scratch) {
  sort_and_wait(keys_alone(in, out), offsets, scratch);
}

void SegmentedSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
                            const Buffer& values_out, const Buffer& offsets,
                            const Buffer& scratch) {
  sort_and_wait(with_values({in, out, values_in, values_out}), offsets, scratch);
}

void SegmentedSort::enqueue_without_waiting(const Buffer& in, const Buffer& out,
                                            const Buffer& offsets, const Buffer& fault,
                                            const Buffer& scratch) {
  sort_without_waiting(keys_alone(in, out), offsets, fault, scratch);
}

void SegmentedSort::enqueue_without_waiting(const Buffer& in, const Buffer& out,
                                            const Buffer& values_in, const Buffer& values_out,
                                            const Buffer& offsets, const Buffer& fault,
                                            const Buffer& scratch) {
  sort_without_waiting(with_values({in, out, values_in, values_out}), offsets, fault, scratch);
}

SegmentedSort::Tables SegmentedSort::prepare_call(const PairBuffers& buffers, const Buffer& offsets,
                                                  const Buffer& scratch) const {
  const u64 n = buffers.in.count;
  require_buffer("in", buffers.in, options_.type, n);
  require_buffer("out", buffers.out, options_.type, n);
  require_buffer("offsets", offsets, options_.offsets, 1);
  require_prepared_size("segmented sort", std::max(n, offsets.count - 1), most_items);
  for (const Buffer& output : {buffers.out, buffers.values_out}) {
    if (overlap(device_.locate(offsets), device_.locate(output)))
      throw UsageError("'offsets' may not overlap an output");
  }
  ScratchLayout layout(device_, scratch, scratch_bytes(n));
  return lay_out(n, layout);
}

/// There, every group reads all the offsets, and one group sorts a whole long segment.
bool SegmentedSort::fits_one_launch(u64 n, const Buffer& offsets) const {
  return n <= 32 * shape_.tile() && offsets.count <= 32 * shape_.wg.x;
}

void SegmentedSort::sort_in_one_launch(const PairBuffers& buffers, const Buffer& offsets,
                                       const Buffer& fault, const Tables& tables, u64 longest) {
  const u64 n = buffers.in.count;
  // Narrow windows keep more of the device busy, and each ends sooner.
  const u64 width = std::min(window(), n / device_.info().compute_units + 1);
  launch_groups(device_, *sort_few_segments_, n / width + 1, shape_.wg,
                {buffers.in, buffers.out, buffers.values_in, buffers.values_out, tables.spare,
                 tables.spare_values, offsets, fault},
                {static_cast<u32>(offsets.count - 1), static_cast<u32>(n), static_cast<u32>(width),
                 static_cast<u32>(longest)});
}

void SegmentedSort::sort_short_segments(const PairBuffers& buffers, const Buffer& offsets,
                                        const Buffer& fault, const Tables& tables) {
  const u64 n = buffers.in.count;
  const Extent& wg = shape_.wg;
  const u64 windows = ceil_div(n, window());
  const std::initializer_list<KernelArg> sizes = {static_cast<u32>(offsets.count - 1),
                                                  static_cast<u32>(n)};
  device_.fill(tables.summary, 0);
  launch_groups(device_, *check_offsets_, ceil_div(offsets.count, wg.x), wg,
                {offsets, tables.summary}, sizes);
  launch_groups(device_, *list_windows_, windows / wg.x + 1, wg,
                {offsets, tables.summary, tables.windows, fault}, sizes);
  launch_groups(device_, *sort_windows_, windows, wg,
                {buffers.in, buffers.out, buffers.values_in, buffers.values_out, offsets,
                 tables.summary, tables.windows, tables.long_tiles},
                sizes);
}

void SegmentedSort::sort_without_waiting(const PairBuffers& buffers, const Buffer& offsets,
                                         const Buffer& fault, const Buffer& scratch) {
  require_buffer("fault", fault, ElementType::u32, 1);
  for (const Buffer& other :
       {buffers.in, buffers.out, buffers.values_in, buffers.values_out, offsets}) {
    if (overlap(device_.locate(fault), device_.locate(other)))
      throw UsageError("'fault' may not overlap another buffer");
  }
  const Tables tables = prepare_call(buffers, offsets, scratch);
  if (fits_one_launch(buffers.in.count, offsets))
    return sort_in_one_launch(buffers, offsets, fault, tables, buffers.in.count);
  sort_short_segments(buffers, offsets, fault, tables);
  sort_long_segments(buffers, tables, tables.table.count / radix_digits);
}

void SegmentedSort::sort_and_wait(const PairBuffers& buffers, const Buffer& offsets,
                                  const Buffer& scratch) {
  const Tables tables = prepare_call(buffers, offsets, scratch);
  const Buffer fault = tables.summary.slice(offsetof(SegmentSummary, fault) / sizeof(u32), 1);
  // A longer segment is sorted sooner by many groups, even after this launch has refused it.
  const auto try_one_launch = [&](const Buffer& refusal) {
    sort_in_one_launch(buffers, offsets, refusal, tables, 4 * shape_.tile());
  };
  if (fits_one_launch(buffers.in.count, offsets) && device_.ask(fault, try_one_launch) == 0) return;
  sort_short_segments(buffers, offsets, fault, tables);
  const auto summary = read_value<SegmentSummary>(device_, tables.summary);
  require_no_offset_fault(device_, offsets, summary.fault, buffers.in.count);
  sort_long_segments(buffers, tables, summary.long_tiles);
}

void SegmentedSort::sort_long_segments(const PairBuffers& buffers, const Tables& tables,
                                       u64 tiles) {
  const Buffer table = tables.table.slice(0, radix_digits * tiles);
  std::pair from(buffers.in, buffers.values_in);
  for (u32 pass = 0; pass < size_of(options_.type); ++pass) {
    const auto to = pass % 2 == 0 ? std::pair(tables.spare, tables.spare_values)
                                  : std::pair(buffers.out, buffers.values_out);
    launch_groups(device_, *count_long_tile_, tiles, shape_.wg,
                  {from.first, tables.long_tiles, table, tables.summary}, {pass});
    scan_.enqueue(table, table, tables.scan, {.mode = ScanMode::exclusive});
    launch_groups(
        device_, *deal_long_tile_, tiles, shape_.wg,
        {from.first, to.first, from.second, to.second, tables.long_tiles, table, tables.summary},
        {pass});
    from = to;
  }
}

}  // namespace lockstep

#include "primitives/bwt/inverse_bwt.hpp"

#include <fmt/format.h>

#include "primitives/bucket_sort/radix_tile.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes inverse_bwt_default("inverse_bwt",
                                        {
                                            {Family::gpu, any_size, "doubling", 256, 16},
                                            {Family::cpu, any_size, "doubling", 32, 16},
                                            {Family::checker, any_size, "doubling", 64, 8},
                                        });

/// The mean length of a walk. Longer ones leave fewer to rank, but have more links in use at once.
constexpr u64 rows_per_piece = 32;
constexpr u64 jumps_per_launch = 4;
constexpr u64 most_rows = u64{1} << 30U;

Shape inverse_shape(Device& device, const InverseBwt::Options& options) {
  Bwt::require_sound(options);
  return resolve_shape(
      device,
      {"inverse_bwt", 1, saturating_multiply(options.largest_buffer, options.batch), "bwt/inverse"},
      options.shape, InverseBwt::algorithms,
      [&](const Shape& shape) { return cursors_bytes(shape, device.info()); });
}

}  // namespace

std::string inverse_fault(u64 buffer, u64 size, u64 primary) {
  if (primary > size)
    return fmt::format(
        "the primary index {} is out of range: buffer {} has {} bytes, so it is at most {}",
        primary, buffer, size + 1, size);
  return fmt::format(
      "the {} bytes of buffer {}, with primary index {}, are no transform of anything", size + 1,
      buffer, primary);
}

struct InverseBwt::Tables {
  Buffer links;
  std::array<Buffer, 2> spans;
  Buffer table;
  Buffer fault;
  Buffer scan;
};

InverseBwt::InverseBwt(Device& device, const Options& options)
    : device_(device),
      options_(options),
      shape_(inverse_shape(device, options)),
      scan_(device, {{ElementType::u32, ElementType::u32}, true, 1 << 22, {.path = shape_.path}}) {
  const DeviceInfo& info = device.info();
  options_.batch = std::max<u64>(
      1,
      std::min({options.batch, options.bytes_in_flight / std::max<u64>(1, options.largest_buffer),
                most_rows / (tiles_each() * shape_.tile())}));
  const u64 room = std::min(info.max_buffer_bytes, info.memory_bytes / 2) / 8 * 7;
  while (options_.batch > 1 && scratch_bytes() > room) options_.batch = options_.batch * 3 / 4;

  const auto program = device.build(
      {.parameters =
           key_parameters(ElementType::u8, KeyOrder::ascending) +
           algebra_parameters({ElementType::u32, ElementType::u32}) + shape_parameters(shape_) +
           fmt::format("#define PIECE {}\n#define JUMPS {}\n#define LINKS_HOLD_BYTES {:d}\n",
                       rows_per_piece, jumps_per_launch, options.largest_buffer < 1 << 24),
       .files = {"inverse_bwt"},
       .group_size = shape_.wg.x,
       .is_checked_as_written = true});
  check_buffers_ = program->kernel("check_buffers");
  count_bytes_ = program->kernel("count_bytes");
  link_rows_ = program->kernel("link_rows");
  measure_pieces_ = program->kernel("measure_pieces");
  join_spans_ = program->kernel("join_spans");
  check_walks_ = program->kernel("check_walks");
  write_pieces_ = program->kernel("write_pieces");
}

u32 InverseBwt::tiles_each() const {
  return static_cast<u32>(options_.largest_buffer / shape_.tile() + 1);
}
u32 InverseBwt::pieces_each() const {
  return static_cast<u32>(options_.largest_buffer / rows_per_piece + 1);
}

InverseBwt::Tables InverseBwt::lay_out(ScratchLayout& scratch) const {
  const u64 tiles = options_.batch * tiles_each();
  const u64 pieces = options_.batch * pieces_each();
  return {.links = scratch.take(ElementType::u32, tiles * shape_.tile()),
          .spans = {scratch.take(ElementType::u64, pieces), scratch.take(ElementType::u64, pieces)},
          .table = scratch.take(ElementType::u32, tiles * radix_digits),
          .fault = scratch.take(ElementType::u32, 1),
          .scan = scratch.take(ElementType::u8, scan_.scratch_bytes(tiles * radix_digits))};
}

u64 InverseBwt::scratch_bytes() const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(scratch));
  return scratch.bytes_to_ask();
}

void InverseBwt::enqueue(const Batch& batch, const Buffer& scratch) {
  const u64 buffers = batch.sizes.count;
  require_buffer("sizes", batch.sizes, ElementType::u32, buffers);
  require_buffer("primary", batch.primary, ElementType::u32, buffers);
  require_prepared_size("inverse", buffers, ~u32{0});
  if (buffers == 0) return;
  const u64 last_in = saturating_multiply(buffers - 1, batch.stride);
  const u64 last_out = saturating_multiply(buffers - 1, batch.out_stride);
  require_buffer("in", batch.in, ElementType::u8, saturating_add(last_in, 1));
  require_buffer("out", batch.out, ElementType::u8, last_out);
  require_apart(device_, batch.in, batch.out);
  u64 most =
      std::min({options_.largest_buffer, batch.in.count - last_in - 1, batch.out.count - last_out});
  if (buffers > 1) most = std::min(most, batch.out_stride);

  ScratchLayout layout(device_, scratch, scratch_bytes());
  const Tables tables = lay_out(layout);
  device_.fill(tables.fault, 0);
  launch_groups(device_, *check_buffers_, ceil_div(buffers, shape_.wg.x), shape_.wg,
                {batch.in, batch.sizes, batch.primary, tables.fault},
                {batch.stride, static_cast<u32>(buffers), static_cast<u32>(most)});
  for (u64 done = 0; done < buffers; done += options_.batch)
    invert(batch.part(done, std::min(options_.batch, buffers - done)), static_cast<u32>(done),
           tables);
  refuse_fault(batch, most, tables.fault);
}

void InverseBwt::invert(const Batch& batch, u32 first_buffer, const Tables& tables) {
  const Extent& wg = shape_.wg;
  const auto buffers = static_cast<u32>(batch.sizes.count);
  const u32 tiles = tiles_each();
  const u32 pieces = pieces_each();
  const u64 all_tiles = u64{buffers} * tiles;
  const u32 all_pieces = buffers * pieces;
  const u64 walkers = ceil_div(all_pieces, wg.x);
  const Buffer table = tables.table.slice(0, all_tiles * radix_digits);
  launch_groups(device_, *count_bytes_, all_tiles, wg, {batch.in, batch.sizes, tables.fault, table},
                {batch.stride, tiles});
  scan_.enqueue(table, table, tables.scan, {.mode = ScanMode::exclusive});
  launch_groups(device_, *link_rows_, all_tiles, wg,
                {batch.in, batch.sizes, batch.primary, tables.fault, table, tables.links},
                {batch.stride, tiles});

  auto spans = tables.spans;
  launch_groups(device_, *measure_pieces_, walkers, wg,
                {batch.sizes, batch.primary, tables.fault, tables.links, spans[0]},
                {tiles, pieces, all_pieces});
  for (u64 joined = 1; joined < pieces; joined *= jumps_per_launch) {
    launch_groups(device_, *join_spans_, walkers, wg, {spans[0], spans[1]}, {all_pieces});
    std::swap(spans[0], spans[1]);
  }
  launch_groups(device_, *check_walks_, ceil_div(buffers, wg.x), wg,
                {batch.sizes, spans[0], tables.fault}, {pieces, buffers, first_buffer});
  launch_groups(device_, *write_pieces_, walkers, wg,
                {batch.in, tables.fault, tables.links, spans[0], batch.out},
                {batch.stride, batch.out_stride, tiles, pieces, all_pieces});
}

void InverseBwt::refuse_fault(const Batch& batch, u64 most, const Buffer& fault) {
  const u32 buffer = ~read_value<u32>(device_, fault);
  if (buffer == ~u32{0}) return;
  const auto size = read_value<u32>(device_, batch.sizes.slice(buffer, 1));
  if (size > most)
    throw UsageError(fmt::format("buffer {} has a size of {}, and this batch has room for {} bytes",
                                 buffer, size, most));
  throw UsageError(
      inverse_fault(buffer, size, read_value<u32>(device_, batch.primary.slice(buffer, 1))));
}

}  // namespace lockstep

#include "primitives/select.hpp"

#include <fmt/format.h>

#include <cmath>

#include "primitives/detail/key_order.hpp"
#include "primitives/detail/look_back.hpp"
#include "primitives/detail/runs.hpp"
#include "primitives/detail/scratch_layout.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes select_defaults("select",
                                    {
                                        {Family::hopper, 4 << 20, "single_pass", 256, 64},
                                        {Family::hopper, any_size, "single_pass", 256, 256, 1,
                                         6 << 20},
                                        {Family::gpu, any_size, "three_phase", 256, 64},
                                        {Family::cpu, any_size, "runs", 1, 32},
                                        {Family::checker, any_size, "three_phase", 64, 32},
                                    });

}  // namespace

Select::Select(Device& device, const Options& options)
    : device_(device),
      options_(options),
      counter_(options.most_items > ~u32{0} ? ElementType::u64 : ElementType::u32) {
  const DeviceInfo& info = device.info();
  const u64 item_bytes = size_of(options.type);
  if (item_bytes < 4) throw UsageError("select takes 32- and 64-bit types");
  require_one_dimension("select", options.shape);
  const auto vector_items = [&](const Shape& shape) {
    return vector_items_for(shape.items, options.type);
  };
  const auto local_bytes = [&](const Shape& shape, u64 stage_rows) -> u64 {
    if (shape.algo == "runs") return 0;
    return tile_scan_bytes(shape, info, counter_, vector_items(shape)) +
           stage_rows * shape.wg.x * vector_items(shape) * item_bytes;
  };
  shape_ = resolve_shape(device, {"select", item_bytes, options.most_items, "select", options.type},
                         options.shape, algorithms,
                         [&](const Shape& shape) { return local_bytes(shape, 1); });
  const bool is_single_pass = shape_.algo == "single_pass";
  if (is_single_pass) info.require(feature::atomics64, "algo=single_pass");
  const u64 rows = shape_.items / vector_items(shape_);
  u64 stage_rows = rows;
  while (rows % stage_rows != 0 || local_bytes(shape_, stage_rows) > info.local_bytes) --stage_rows;

  const Algebra counting{unsigned_type(item_bytes), counter_};
  ProgramSource source{
      key_parameters(options.type, KeyOrder::less_than) + algebra_parameters(counting) +
          shape_parameters(shape_) + vector_parameters(counting, vector_items(shape_)) +
          look_back_parameters(shape_, info) + fmt::format("#define STAGE_ROWS {}\n", stage_rows),
      {"select_" + shape_.algo},
      {},
      "",
      shape_.wg.x};
  limit_registers(source, shape_, info, item_bytes);
  const auto program = device.build(source);
  if (shape_.algo == "runs") {
    first_ = program->kernel("count_runs");
    scan_run_totals_ = program->kernel("scan_run_totals");
    select_ = program->kernel("select_each_run");
    return;
  }
  first_ = program->kernel(is_single_pass ? "clear_status" : "count_tiles");
  select_ = program->kernel(is_single_pass ? "select_single_pass" : "select_tiles");
  if (!is_single_pass) {
    scan_.emplace(device,
                  Scan::Options{{counter_, counter_}, true, 1 << 16, {.path = shape_.path}});
  }
}

u64 Select::scratch_bytes(u64 n) const {
  if (scan_run_totals_) {
    return with_room_to_align(Runs::most_totals(device_.info(), shape_, n) * sizeof(u64));
  }
  const u64 tiles = ceil_div(n, shape_.tile());
  if (!scan_) return with_room_to_align(2 * tiles * size_of(counter_));
  ScratchLayout layout;
  layout.take(counter_, tiles);
  layout.take(ElementType::u8, scan_->scratch_bytes(tiles));
  return layout.bytes_to_ask();
}

void Select::enqueue(const Buffer& in, const Buffer& out, const Buffer& count,
                     const Buffer& scratch, const Call& call) {
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, out.count);
  require_buffer("count", count, ElementType::u64, 1);
  require_prepared_size("select", in.count, options_.most_items);
  require_apart(device_, in, out);
  if (call.threshold.type != options_.type || std::isnan(call.threshold.number())) {
    throw UsageError("the threshold must be a number of type " + name_of(options_.type));
  }
  if (in.count == 0) return device_.fill(count.slice(0, 1), 0);

  const Scalar threshold{unsigned_type(size_of(options_.type)), call.threshold.bits};
  const u64 tiles = ceil_div(in.count, shape_.tile());
  ScratchLayout layout(device_, scratch, scratch_bytes(in.count));
  if (scan_run_totals_) {
    const Runs runs(device_.info(), shape_, in.count);
    const Buffer totals = layout.take(counter_, runs.count + 1);
    launch_groups(device_, *first_, runs.groups, shape_.wg, {in, totals},
                  {in.count, runs.length, threshold});
    launch_groups(device_, *scan_run_totals_, 1, shape_.wg, {totals},
                  {runs.count, Scalar{counter_, 0}});
    launch_groups(device_, *select_, runs.groups, shape_.wg, {in, out, count, totals},
                  {in.count, runs.length, out.count, threshold});
    return;
  }
  if (scan_) {
    const Buffer totals = layout.take(counter_, tiles);
    launch_groups(device_, *first_, tiles, shape_.wg, {in, totals}, {in.count, threshold});
    scan_->enqueue(totals, totals, layout.take(ElementType::u8, scan_->scratch_bytes(tiles)),
                   {.mode = ScanMode::exclusive});
    launch_groups(device_, *select_, tiles, shape_.wg, {in, out, count, totals},
                  {in.count, out.count, threshold});
    return;
  }
  const Buffer status = layout.take(ElementType::u64, tiles * size_of(counter_) / sizeof(u32));
  if (tiles > 1) enqueue_clear_status(device_, *first_, shape_, status);
  const auto prefetch_tiles =
      static_cast<u32>(shape_.prefetch_bytes / (shape_.tile() * size_of(options_.type)));
  launch_groups(device_, *select_, tiles, shape_.wg, {in, out, count, status},
                {in.count, out.count, threshold, prefetch_tiles, call.stall_period},
                tiles > 1 && shape_.path == Path::native);
}

}  // namespace lockstep

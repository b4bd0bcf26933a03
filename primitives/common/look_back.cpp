#include "primitives/common/look_back.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep {

std::string look_back_parameters(const Shape& shape, const DeviceInfo& device, bool has_few_tiles) {
  // Polls before a look-back gives up on a tile. A GPU's resident groups answer within a few, and
  // on a host the awaited group has often not started.
  const u64 patience = device.kind == DeviceKind::gpu ? 1024 : 3;
  return fmt::format("#define PATIENCE {}\n#define STREAMING {:d}\n#define FEW_TILES {:d}\n",
                     patience, shape.algo == "single_pass" && !has_few_tiles, has_few_tiles);
}

bool has_few_tiles(const DeviceInfo& device, const Shape& shape, u64 n, u64 item_bytes) {
  if (shape.algo != "single_pass" || !device.orders_groups) return false;
  return device.kind == DeviceKind::gpu ? n <= few_tiles_bytes / item_bytes : n <= 8 * shape.tile();
}

u64 status_table_words(u64 tiles, ElementType acc) {
  return tiles * size_of(acc) / sizeof(u32) + 2;
}

u32 tiles_to_prefetch(const Shape& shape, ElementType type) {
  return static_cast<u32>(shape.prefetch_bytes / (shape.tile() * size_of(type)));
}

StatusTables::StatusTables(Device& device, const Shape& shape, const Program& program,
                           u64 kept_words)
    : device_(&device), shape_(shape), clear_status_(program.kernel("clear_status")) {
  if (kept_words > 0) kept_.emplace(device, ElementType::u64, kept_words);
}

StatusTables::Table StatusTables::enqueue_empty(const Buffer& scratch, u64 cleared, u64 tiles) {
  if (tiles == 1) return {scratch, false};
  if (kept_ && kept_->buffer().count >= scratch.count)
    return {kept_->buffer(), shape_.path == Path::native};
  const u64 groups = std::min({ceil_div(cleared, shape_.wg.x), device_->info().compute_units,
                               device_->max_groups(shape_.wg.x)});
  device_->launch(*clear_status_, {{groups}, shape_.wg},
                  {KernelArg::base_of(scratch), scratch.offset, cleared});
  return {scratch, shape_.path == Path::native};
}

}  // namespace lockstep

#include "primitives/tuning/default_shapes.hpp"

#include <algorithm>
#include <map>

namespace lockstep {
namespace {

std::map<std::string_view, std::vector<ShapeRow>>& rows_by_primitive() {
  static std::map<std::string_view, std::vector<ShapeRow>> rows;
  return rows;
}

bool belongs_to(const DeviceInfo& device, Family family) {
  if (family == Family::hopper_opencl) {
    return belongs_to(device, Family::hopper) && device.language == Language::opencl;
  }
  if (family == Family::hopper) return device.nvidia_capability() == 90;
  if (family == Family::gpu) return device.kind == DeviceKind::gpu;
  return device.kind == (family == Family::cpu ? DeviceKind::cpu : DeviceKind::checker);
}

}  // namespace

DefaultShapes::DefaultShapes(std::string_view primitive, std::vector<ShapeRow> rows) {
  rows_by_primitive()[primitive] = std::move(rows);
}

Shape DefaultShapes::find(const DeviceInfo& device, std::string_view primitive, u64 element_bytes,
                          u64 n) {
  const auto covers = [&](const ShapeRow& row) {
    return belongs_to(device, row.family) &&
           saturating_multiply(n, element_bytes) <= row.largest_bytes &&
           element_bytes <= row.largest_element;
  };
  const auto listed = rows_by_primitive().find(primitive);
  if (listed != rows_by_primitive().end()) {
    if (const auto row = std::ranges::find_if(listed->second, covers);
        row != listed->second.end()) {
      return {.wg = {row->wg},
              .items = std::max<u64>(1, row->bytes_per_work_item / element_bytes),
              .algo = row->algo,
              .path = device.has(feature::subgroups) ? Path::native : Path::portable,
              .groups_per_unit = row->groups_per_unit,
              .prefetch_bytes = row->prefetch_bytes};
    }
  }
  throw Error("no default shape for " + std::string(primitive));
}

std::set<u64> DefaultShapes::largest_sizes(const DeviceInfo& device, std::string_view primitive,
                                           u64 element_bytes) {
  std::set<u64> sizes;
  for (const ShapeRow& row : rows_by_primitive().at(primitive)) {
    if (!belongs_to(device, row.family) || element_bytes > row.largest_element) continue;
    if (row.largest_bytes == any_size) break;
    const u64 size = row.largest_bytes / element_bytes;
    if (sizes.empty() || size > *sizes.rbegin()) sizes.insert(size);
  }
  return sizes;
}

}  // namespace lockstep

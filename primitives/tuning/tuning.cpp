#include "primitives/tuning/tuning.hpp"

#include <fmt/format.h>

#include "primitives/tuning/tuning_table.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr u64 any_size = ~u64{0};

/// Which devices a row is for. A device takes the first row that covers it.
enum class Family : u8 { hopper_opencl, hopper, gpu, cpu, checker };

struct Row {
  std::string_view primitive;
  Family family;
  u64 largest_bytes;  ///< of the whole array
  const char* algo;
  u64 wg;
  u64 bytes_per_work_item;
  u64 groups_per_unit = 1;
  u64 prefetch_bytes = 0;
  u64 largest_element = 8;  ///< bytes
  bool polls_by_loads = false;
};

// The defaults, for where no tuning file has an entry. The hopper rows were measured on an H100,
// and the cpu rows on PoCL. The gpu rows are cautious, and never wait between groups.
constexpr std::array rows = {
    Row{"wg_reduce", Family::gpu, any_size, "wave", 256, 0},
    Row{"wg_reduce", Family::cpu, any_size, "tree", 64, 0},
    Row{"wg_reduce", Family::checker, any_size, "wave", 128, 0},

    Row{"reduce", Family::hopper, 64 << 20, "two_phase", 256, 64, 4},
    Row{"reduce", Family::hopper, any_size, "two_phase", 1024, 64, 32},
    Row{"reduce", Family::gpu, any_size, "two_phase", 256, 64, 8},
    Row{"reduce", Family::cpu, any_size, "runs", 1, 128, 8},
    Row{"reduce", Family::checker, any_size, "two_phase", 64, 32, 2},

    Row{"scan", Family::hopper_opencl, 4 << 20, "single_pass", 256, 64},
    Row{"scan", Family::hopper, 4 << 20, "three_phase", 128, 64, 1, 0, 8, true},
    Row{"scan", Family::hopper_opencl, any_size, "single_pass", 512, 256, 1, 6 << 20, 4},
    Row{"scan", Family::hopper, few_tiles_bytes, "single_pass", 256, 256, 1, 0, 8, true},
    Row{"scan", Family::hopper, any_size, "single_pass", 256, 256, 1, 6 << 20},
    Row{"scan", Family::gpu, any_size, "three_phase", 256, 64},
    Row{"scan", Family::cpu, any_size, "runs", 1, 32},
    Row{"scan", Family::checker, any_size, "three_phase", 64, 32},

    // Keys alone, in the network.
    Row{"sort_words", Family::hopper, any_size, "network", 32, 256, 1, 0, 4},
    Row{"sort_words", Family::hopper, any_size, "network", 64, 256},
    Row{"sort_words", Family::gpu, any_size, "network", 128, 64},
    Row{"sort_words", Family::cpu, any_size, "network", 16, 128},
    Row{"sort_words", Family::checker, any_size, "network", 8, 32},

    // A bucket sort's leaves. With fewer than 16 items, their cells often overflow.
    Row{"leaves", Family::hopper, 256 << 20, "network", 256, 64, 1, 0, 4},
    Row{"leaves", Family::hopper, any_size, "network", 512, 64, 1, 0, 4},
    Row{"leaves", Family::hopper, any_size, "network", 256, 128},
    Row{"leaves", Family::gpu, any_size, "network", 256, 64, 1, 0, 4},
    Row{"leaves", Family::gpu, any_size, "network", 128, 128},
    Row{"leaves", Family::cpu, any_size, "network", 64, 64, 1, 0, 4},
    Row{"leaves", Family::cpu, any_size, "network", 16, 128},
    Row{"leaves", Family::checker, any_size, "network", 8, 32},

    Row{"block_sort", Family::hopper, any_size, "merge", 64, 128},
    Row{"block_sort", Family::gpu, any_size, "merge", 128, 64},
    Row{"block_sort", Family::cpu, any_size, "merge", 32, 32},
    Row{"block_sort", Family::checker, any_size, "merge", 16, 32},

    Row{"buckets", Family::hopper, any_size, "staged", 512, 40},
    Row{"buckets", Family::gpu, any_size, "staged", 256, 32},
    Row{"buckets", Family::cpu, any_size, "direct", 16, 32},
    Row{"buckets", Family::checker, any_size, "staged", 16, 32},

    Row{"select", Family::hopper, 4 << 20, "single_pass", 256, 64},
    Row{"select", Family::hopper, any_size, "single_pass", 256, 256, 1, 6 << 20},
    Row{"select", Family::gpu, any_size, "three_phase", 256, 64},
    Row{"select", Family::cpu, any_size, "runs", 1, 32},
    Row{"select", Family::checker, any_size, "three_phase", 64, 32},

    Row{"bwt", Family::gpu, any_size, "doubling", 256, 32},
    Row{"bwt", Family::cpu, any_size, "doubling", 8, 128},
    Row{"bwt", Family::checker, any_size, "doubling", 8, 32},

    Row{"queue", Family::gpu, any_size, "reserve", 256, 0},
    Row{"queue", Family::cpu, any_size, "reserve", 16, 0},
    Row{"queue", Family::checker, any_size, "reserve", 16, 0},
};

bool belongs_to(const DeviceInfo& device, Family family) {
  if (family == Family::hopper_opencl) {
    return belongs_to(device, Family::hopper) && device.language == Language::opencl;
  }
  if (family == Family::hopper) return device.nvidia_capability() == 90;
  if (family == Family::gpu) return device.kind == DeviceKind::gpu;
  return device.kind == (family == Family::cpu ? DeviceKind::cpu : DeviceKind::checker);
}

Shape default_shape(const DeviceInfo& device, const TuningKey& key) {
  const u64 bytes = saturating_multiply(key.n, key.element_bytes);
  for (const Row& row : rows) {
    if (row.primitive != key.primitive || !belongs_to(device, row.family) ||
        bytes > row.largest_bytes || key.element_bytes > row.largest_element) {
      continue;
    }
    return {.wg = {row.wg},
            .items = std::max<u64>(1, row.bytes_per_work_item / key.element_bytes),
            .algo = row.algo,
            .path = device.has(feature::subgroups) ? Path::native : Path::portable,
            .groups_per_unit = row.groups_per_unit,
            .prefetch_bytes = row.prefetch_bytes,
            .polls_by_loads = row.polls_by_loads};
  }
  throw Error(fmt::format("no default shape for {}", key.primitive));
}

}  // namespace

Shape resolve_shape(const Device& device, const TuningKey& key, const ShapeRequest& request,
                    std::span<const std::string_view> algorithms,
                    const std::function<u64(const Shape&)>& local_bytes) {
  const DeviceInfo& info = device.info();
  Shape tuned = default_shape(info, key);
  const auto measured =
      key.suite.empty() ? std::nullopt
                        : known_tuning().find(TunedDevice::of(info), key.suite, key.type, key.n);
  // A shape that was measured with one algorithm says nothing about another.
  if (measured && request.algo.value_or(measured->algo) == measured->algo) {
    tuned.algo = measured->algo;
    tuned.wg = {measured->wg};
    tuned.items = measured->items;
  }
  Shape shape{.wg = request.wg.value_or(tuned.wg),
              .items = request.items.value_or(tuned.items),
              .algo = request.algo.value_or(tuned.algo),
              .path = request.path.value_or(tuned.path),
              .groups_per_unit = request.groups_per_unit.value_or(tuned.groups_per_unit),
              .prefetch_bytes = request.prefetch_bytes.value_or(tuned.prefetch_bytes),
              .polls_by_loads = tuned.polls_by_loads};
  index_of_name("algo", shape.algo, algorithms);
  if (shape.wg.total() == 0 || shape.groups_per_unit == 0 || shape.items == 0 ||
      shape.items > max_items_per_work_item) {
    throw UsageError(fmt::format("a shape needs at least one work-item, with 1 to {} items each",
                                 max_items_per_work_item));
  }
  if (shape.path == Path::native) info.require(feature::subgroups, "path=native");

  // A larger group than the tuned one gets fewer items, or it would run out of registers.
  const auto is_too_large = [&] { return local_bytes(shape) > info.local_bytes; };
  while (!request.items && shape.items > 1 && (shape.tile() > 2 * tuned.tile() || is_too_large())) {
    shape.items /= 2;
  }
  const u64 widest =
      std::min({info.max_group_size, info.max_group_extent[0], device.options().max_launch_items});
  while (!request.wg && shape.wg.x > 1 && (shape.wg.x > widest || is_too_large())) shape.wg.x /= 2;
  device.require_group(shape.wg, local_bytes(shape));
  return shape;
}

}  // namespace lockstep

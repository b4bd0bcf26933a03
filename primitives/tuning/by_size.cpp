#include "primitives/tuning/by_size.hpp"

#include "core/idle_device.hpp"
#include "core/trace.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning_table.hpp"

namespace lockstep {

std::vector<u64> sizes_to_prepare(const DeviceInfo& device, const TuningKey& key,
                                  std::optional<u64> typical_size, std::set<u64> other_limits) {
  if (typical_size) return {*typical_size};
  std::set<u64> sizes = {key.n};
  sizes.merge(other_limits);
  sizes.merge(DefaultShapes::largest_sizes(device, key.primitive, key.element_bytes));
  const auto is_measured = [&](u64 n) {
    return known_tuning().find(TunedDevice::of(device), key.suite, key.type, n).has_value();
  };
  for (const SizeClass& size : size_classes) {
    if (size.most_items < key.n &&
        (is_measured(size.most_items) || is_measured(size.most_items + 1)))
      sizes.insert(size.most_items);
  }
  return {sizes.begin(), sizes.upper_bound(key.n)};
}

void compile_ahead(Device& device, const std::function<void(Device&)>& prepare) {
  IdleDevice stand_in(device.info(), device.options());
  Trace trace;
  stand_in.set_trace(&trace);
  prepare(stand_in);
  device.compile_together(trace.builds);
}

}  // namespace lockstep

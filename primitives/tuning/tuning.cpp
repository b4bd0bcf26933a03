#include "primitives/tuning/tuning.hpp"

#include <fmt/format.h>

#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning_table.hpp"
#include "support/text.hpp"

namespace lockstep {
Shape resolve_shape(const Device& device, const TuningKey& key, const ShapeRequest& request,
                    std::span<const std::string_view> algorithms,
                    const std::function<u64(const Shape&)>& local_bytes) {
  const DeviceInfo& info = device.info();
  Shape tuned = DefaultShapes::find(info, key.primitive, key.element_bytes, key.n);
  const auto measured =
      key.suite.empty() ? std::nullopt
                        : known_tuning().find(TunedDevice::of(info), key.suite, key.type, key.n);
  // A shape that was measured with one algorithm says nothing about another.
  if (measured && request.algo.value_or(measured->algo) == measured->algo &&
      contains(algorithms, measured->algo)) {
    tuned.algo = measured->algo;
    tuned.wg = {measured->wg};
    tuned.items = measured->items;
  }
  Shape shape{.wg = request.wg.value_or(tuned.wg),
              .items = request.items.value_or(tuned.items),
              .algo = request.algo.value_or(tuned.algo),
              .path = request.path.value_or(tuned.path),
              .groups_per_unit = request.groups_per_unit.value_or(tuned.groups_per_unit),
              .prefetch_bytes = request.prefetch_bytes.value_or(tuned.prefetch_bytes)};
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

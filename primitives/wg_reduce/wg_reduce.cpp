#include "primitives/wg_reduce/wg_reduce.hpp"

#include <fmt/format.h>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/plan_support.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

const DefaultShapes wg_reduce_defaults("wg_reduce", {
                                                        {Family::gpu, any_size, "wave", 256, 0},
                                                        {Family::cpu, any_size, "tree", 64, 0},
                                                        {Family::checker, any_size, "wave", 128, 0},
                                                    });

}  // namespace

WgReduce::WgReduce(Device& device, const Options& options) : device_(device), options_(options) {
  const DeviceInfo& info = device.info();
  const ElementType type = options.type;
  if (options.op > Op::max || options.calls == 0 || options.shape.items.value_or(1) != 1) {
    throw UsageError("wg_reduce takes add, min or max, one item a work-item and at least one call");
  }
  info.require_arithmetic(type);
  shape_ = resolve_shape(
      device, {"wg_reduce", size_of(type), options.typical_size, "wg_reduce", type}, options.shape,
      algorithms, [&](const Shape& shape) {
        if (shape.algo == "tree") return shape.wg.total() * size_of(type);
        return shape.algo == "builtin" ? 0 : group_scratch_bytes(shape, info, type) + size_of(type);
      });
  if (shape_.algo == "builtin") info.require(feature::builtin, "algo=builtin");
  if (shape_.algo == "atomic") {
    if (is_float(type)) throw UsageError("algo=atomic is for integer types");
    if (size_of(type) == 8) info.require(feature::atomics64, "algo=atomic on 64-bit types");
  }

  const std::string parameters =
      algebra_parameters({type, type, options.op}) + shape_parameters(shape_) +
      fmt::format("#define ALGO_{}\n#define CALLS {}\n", upper_case(shape_.algo), options.calls);
  kernel_ = device.build({parameters, {"wg_reduce_array"}, {}, "", shape_.wg.total()})
                ->kernel("wg_reduce_array");
}

void WgReduce::enqueue(const Buffer& in, const Buffer& out) {
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  const u64 size = shape_.wg.total();
  for_each_launch(device_, ceil_div(in.count, size), size, [&](u64 first_group, u64 groups) {
    const u64 first = first_group * size;
    device_.launch(*kernel_, {{groups}, shape_.wg},
                   {KernelArg::base_of(in), in.offset + first, KernelArg::base_of(out),
                    out.offset + first, in.count - first});
  });
}

u64 WgReduce::addition_depth() const {
  const u64 size = shape_.wg.total();
  // A driver may add in any order.
  if (shape_.algo == "builtin") return size - 1 + options_.calls - 1;
  const u64 depth =
      shape_.algo == "tree" ? std::bit_width(size - 1) : group_depth(shape_, device_.info());
  return depth + options_.calls - 1;
}

}  // namespace lockstep

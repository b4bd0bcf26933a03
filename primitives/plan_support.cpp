#include "primitives/plan_support.hpp"

#include <fmt/core.h>

namespace lockstep {

void require_buffer(const char* name, const Buffer& buffer, ElementType type, u64 count) {
  if (buffer.type != type || buffer.count < count) {
    throw UsageError(fmt::format("'{}' holds {} of {}, but {} of {} are needed", name, buffer.count,
                                 name_of(buffer.type), count, name_of(type)));
  }
}

Buffer scratch_as(const Buffer& scratch, ElementType type, u64 count) {
  const Buffer typed = scratch.as(type);
  require_buffer("scratch", typed, type, count);
  return typed.slice(0, count);
}

bool overlap(const Buffer& a, const Buffer& b) {
  return a.handle == b.handle && a.byte_offset() < b.byte_offset() + b.byte_count() &&
         b.byte_offset() < a.byte_offset() + a.byte_count();
}

void launch_groups(Device& device, Kernel& kernel, u64 groups, const Extent& group_size,
                   std::initializer_list<Buffer> buffers, std::initializer_list<KernelArg> values) {
  std::vector<KernelArg> arguments;
  for (const Buffer& buffer : buffers)
    arguments.insert(arguments.end(), {KernelArg::base_of(buffer), buffer.offset});
  arguments.insert(arguments.end(), values);
  arguments.emplace_back(u64{0});
  for_each_launch(device, groups, group_size.total(), [&](u64 first, u64 count) {
    arguments.back() = first;
    device.launch(kernel, {{count}, group_size}, arguments);
  });
}

void require_one_dimension(const char* primitive, const ShapeRequest& request) {
  if (request.wg && request.wg->total() != request.wg->x) {
    throw UsageError(
        fmt::format("{} needs one-dimensional groups, not {}", primitive, request.wg->text()));
  }
}

}  // namespace lockstep

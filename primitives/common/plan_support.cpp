#include "primitives/common/plan_support.hpp"

#include <fmt/format.h>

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

void require_apart(const Device& device, const Buffer& in, const Buffer& out) {
  if (overlap(device.locate(in), device.locate(out)))
    throw UsageError("'in' and 'out' may not overlap");
}

void require_values(const Device& device, const PairBuffers& buffers, ElementType type, u64 written,
                    bool in_place) {
  if (buffers.values_in.count != buffers.in.count)
    throw UsageError(
        fmt::format("there are {} values for {} keys", buffers.values_in.count, buffers.in.count));
  require_buffer("values_in", buffers.values_in, type, buffers.in.count);
  require_buffer("values_out", buffers.values_out, type, written);
  const std::array names = {"in", "values_in", "out", "values_out"};
  const std::array all = {device.locate(buffers.in), device.locate(buffers.values_in),
                          device.locate(buffers.out), device.locate(buffers.values_out)};
  for (size_t output = 2; output < all.size(); ++output) {
    for (size_t other = 0; other < output; ++other) {
      const bool is_own_input =
          in_place && other + 2 == output && all[other].offset == all[output].offset;
      if (overlap(all[other], all[output]) && !is_own_input)
        throw UsageError(fmt::format("'{}' and '{}' may not overlap", names[other], names[output]));
    }
  }
}

Buffer aligned_scratch(const Device& device, const Buffer& scratch, u64 asked) {
  Buffer bytes = scratch.as(ElementType::u8);
  require_buffer("scratch", bytes, ElementType::u8, asked);
  if (asked == 0) return {scratch.handle};
  const u64 skipped = (0 - device.locate(bytes).offset) % scratch_alignment;
  bytes = bytes.slice(skipped, asked - (scratch_alignment - 1));
  // Offsets count whole elements, so what a misaligned pointer lacks of one goes into the pointer.
  const u64 odd = bytes.offset % sizeof(u64);
  return {static_cast<std::byte*>(bytes.handle) + odd, ElementType::u8, bytes.offset - odd,
          bytes.count};
}

void launch_groups(Device& device, Kernel& kernel, u64 groups, const Extent& group_size,
                   std::initializer_list<Buffer> buffers, std::initializer_list<KernelArg> values,
                   bool overlaps_previous) {
  constexpr size_t most_arguments = 26;
  std::array<KernelArg, most_arguments> arguments;
  size_t used = 0;
  for (const Buffer& buffer : buffers) {
    arguments.at(used++) = KernelArg::base_of(buffer);
    arguments.at(used++) = buffer.offset;
  }
  for (const KernelArg& value : values) arguments.at(used++) = value;
  for_each_launch(device, groups, group_size.total(), [&](u64 first, u64 count) {
    arguments.at(used) = first;
    device.launch(kernel, {{count}, group_size, overlaps_previous && first == 0},
                  std::span(arguments).first(used + 1));
  });
}

void require_prepared_size(const char* plan, u64 n, u64 most_items) {
  if (n <= most_items) return;
  throw UsageError(
      fmt::format("this {} was prepared for at most {} items, not {}", plan, most_items, n));
}

void require_one_dimension(const char* primitive, const ShapeRequest& request) {
  if (request.wg && request.wg->total() != request.wg->x) {
    throw UsageError(
        fmt::format("{} needs one-dimensional groups, not {}", primitive, request.wg->text()));
  }
}

}  // namespace lockstep

// Checks and loops that every launch plan needs.
#pragma once

#include <algorithm>

#include "primitives/shape.hpp"

namespace lockstep {

/// Throws a UsageError unless `buffer` has this type and at least `count` elements.
void require_buffer(const char* name, const Buffer& buffer, ElementType type, u64 count);
/// `scratch` as `count` elements of `type`, or a UsageError if it is too small.
Buffer scratch_as(const Buffer& scratch, ElementType type, u64 count);
/// Throws a UsageError if `n` is beyond what the plan was prepared for.
void require_prepared_size(const char* plan, u64 n, u64 most_items);
/// Of two buffers as `Device::locate` gives them.
bool overlap(const Buffer& a, const Buffer& b);
/// Throws a UsageError if they share memory, through whichever handles.
void require_apart(const Device& device, const Buffer& in, const Buffer& out);

/// Keys or items, and the values that move with them. A plan without values ignores those two.
struct PairBuffers {
  Buffer in;
  Buffer out;
  Buffer values_in;
  Buffer values_out;
};
/// Throws a UsageError unless there is a value for each of `in` and room for `written`, and no
/// output overlaps another buffer. In place, each output may be exactly its own input.
void require_values(const Device& device, const PairBuffers& buffers, ElementType type, u64 written,
                    bool in_place = false);
void require_one_dimension(const char* primitive, const ShapeRequest& request);

/// A plan starts its scratch at a multiple of this, wherever the caller's begins.
inline constexpr u64 scratch_alignment = 256;
/// What a plan that uses `bytes` asks its caller for.
inline u64 with_room_to_align(u64 bytes) { return bytes == 0 ? 0 : bytes + scratch_alignment - 1; }
/// The aligned part of the caller's scratch. Throws a UsageError if that is smaller than `asked`,
/// which `with_room_to_align` gave.
Buffer aligned_scratch(const Device& device, const Buffer& scratch, u64 asked);

/// Waits for the queue, and reads a buffer of exactly one `Value`.
template <class Value>
Value read_value(Device& device, const Buffer& buffer) {
  Value value{};
  device.read(buffer, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

/// Calls `launch(first_group, groups)` for as many launches as the device's limit calls for.
template <class Function>
void for_each_launch(const Device& device, u64 groups, u64 group_size, Function launch) {
  // At least one, so that a limit below the group size is the device's error and not a hang.
  const u64 most = std::max<u64>(1, device.max_groups(group_size));
  for (u64 first = 0; first < groups; first += most) launch(first, std::min(most, groups - first));
}

/// Launches `groups` groups, if there are any, of a kernel that takes each buffer as a pointer and
/// an offset, then `values`, then the number of its launch's first group. `overlaps_previous` is
/// for the first launch, as in Launch.
void launch_groups(Device& device, Kernel& kernel, u64 groups, const Extent& group_size,
                   std::initializer_list<Buffer> buffers, std::initializer_list<KernelArg> values,
                   bool overlaps_previous = false);

}  // namespace lockstep

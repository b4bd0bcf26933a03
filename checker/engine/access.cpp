#include "checker/engine/access.hpp"

#include <cstring>

#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"
#include "checker/engine/vectorised.hpp"

namespace lockstep::checker {
namespace {

/// How many bytes follow `access.address`, and how far apart the lanes' copies of a private
/// variable lie.
struct Room {
  u64 bytes = 0;
  u32 lane_bytes = 0;
};

Room find_in_device(const LaunchLayout& layout, u64 address, bool writes, Access& access) {
  Region* region = layout.memory.find(address);
  if (region == nullptr || region->data == nullptr) return {};
  access.space = Space::global;
  access.is_watched = !region->is_read_only && layout.may_write(*region);
  if (writes ? !access.is_watched : region->is_write_only) return {};
  u64 begin = 0;
  u64 end = region->bytes;
  const u64 view = address >> view_shift;
  if (view != 0) {
    if (view > region->views.size()) return {};
    begin = region->views[view - 1].offset;
    end = begin + region->views[view - 1].bytes;
  }
  // Offsets have 32 bits, so those in a larger region count from near the first lane's.
  constexpr u64 reach = u64{1} << 31U;
  const u64 at = (address & without_view) - region->address;
  if (at - begin >= reach && at < end) begin = (at - reach / 2) & ~u64{255};
  access.region = region;
  access.in_region = begin;
  access.position = region->address + begin;
  access.address = access.position | view << view_shift;
  access.data = region->data + begin;
  return {std::min(end - begin, 2 * reach - 1)};
}

Room find_room(Wave& wave, u64 address, bool writes, Access& access) {
  const LaunchLayout& layout = wave.core->layout();
  access.region = nullptr;
  access.origins = nullptr;
  access.unset_bytes = nullptr;
  access.is_watched = false;
  access.address = 0;
  if (is_in(Zone::shared, address)) {
    const u64 number = variable_at(Zone::shared, address);
    if (number >= layout.shared_parts.size()) return {};
    WorkGroup& group = *wave.group;
    access.space = Space::shared;
    access.is_watched = true;
    access.address = variable_origin(Zone::shared, number);
    access.position = layout.shared_parts[number].offset;
    access.data = group.shared.data() + access.position;
    access.origins = group.shared_origins.data() + access.position;
    access.unset_bytes = &group.unset_in_part[number];
    return {layout.shared_parts[number].bytes};
  }
  access.space = Space::own;
  if (is_in(Zone::own, address)) {
    const u64 number = variable_at(Zone::own, address);
    CallFrame* frame = wave.frame;
    while (number < frame->first_variable) frame = frame->caller;
    if (number - frame->first_variable >= frame->function->variables.size()) return {};
    const auto& variable = frame->function->variables[number - frame->first_variable];
    access.address = variable_origin(Zone::own, number);
    access.data = frame->private_memory.data() + variable.offset;
    access.origins = frame->private_origins.data() + variable.offset;
    access.unset_bytes = &frame->unset_in_variable[number - frame->first_variable];
    return {variable.bytes, variable.lane_bytes};
  }
  if (!is_in(Zone::arguments, address)) return find_in_device(layout, address, writes, access);
  const u64 number = variable_at(Zone::arguments, address);
  if (number >= layout.job.arguments.size() || writes) return {};
  access.address = variable_origin(Zone::arguments, number);
  access.data = static_cast<std::byte*>(const_cast<void*>(layout.job.arguments[number].bytes));
  return {layout.job.kernel.entry.parameters[number].bytes};
}

/// Sets the offsets and their runs. Returns the OR of all the lanes' distances from `origin`.
template <class Level>
u64 measure_lanes(Level level, const u64* addresses, u64 origin, u32 lane_bytes, Access& access) {
  const u64 lanes = access.lanes;
  const u32 leader = first_lane(lanes);
  const u64 stride =
      has_lane(lanes, leader + 1) ? addresses[leader + 1] - addresses[leader] : access.bytes;
  const u64 leaders = addresses[leader] - origin;
  const u64 breaks = lanes_where<u64>(level, lanes, [&](size_t first, size_t lane) {
    return (addresses + first)[lane + 1] - (addresses + first)[lane] != stride;
  });
  access.stride = static_cast<u32>(stride) + lane_bytes;
  access.starts = lanes & (breaks << 1U | ~(lanes << 1U));
  // Most often all the lanes are one run, whose ends say everything.
  const bool is_one_run = access.starts == lane_bit(leader) && stride >> 16U == 0;
  u32 lowest = static_cast<u32>(leaders);
  u32 highest = lowest;
  u64 bits = 0;
  for_each_half(lanes, [&](size_t first) {
    const u64* from = addresses + first;
    HalfWave<u64> distances;
    for (size_t lane = 0; lane < half_wave; ++lane) distances[lane] = from[lane] - origin;
    if (!is_one_run) {
      // An idle lane gets the leader's, which changes no extreme.
      HalfWave<u64> same;
      same.fill(leaders);
      level.store(distances.data(), same, static_cast<u32>(lanes >> first));
      for (const u64 distance : distances) {
        bits |= distance;
        lowest = std::min(lowest, static_cast<u32>(distance));
        highest = std::max(highest, static_cast<u32>(distance));
      }
    }
    for (u32 lane = 0; lane < half_wave; ++lane)
      access.offsets[first + lane] =
          static_cast<u32>(distances[lane]) + (static_cast<u32>(first) + lane) * lane_bytes;
  });
  if (is_one_run) {
    const u64 last = addresses[std::bit_width(lanes) - 1] - origin;
    highest = static_cast<u32>(last);
    bits = leaders | stride | last;
  }
  access.lowest = lowest;
  access.highest = highest;
  return bits;
}

const auto measure = vectorised<u64, const u64*, u64, u32, Access&>(
    [](auto level, const u64* addresses, u64 origin, u32 lane_bytes, Access& access) {
      return measure_lanes(level, addresses, origin, lane_bytes, access);
    });

u64 measure_one_lane(u64 distance, u32 lane_bytes, Access& access) {
  const u32 lane = first_lane(access.lanes);
  access.lowest = access.highest = static_cast<u32>(distance);
  access.offsets[lane] = access.lowest + lane * lane_bytes;
  access.stride = access.bytes;
  access.starts = access.lanes;
  return distance;
}

}  // namespace

bool locate(Wave& wave, const AccessRequest& request, u64 lanes, Access& access) {
  Core& core = *wave.core;
  const u32 leader = first_lane(lanes);
  const u64 address = request.addresses[leader] + request.offset;
  const Room room = find_room(wave, address, request.writes, access);
  const u64 origin = access.address - request.offset;
  const auto is_inside = [&](u64 distance) {
    return distance < room.bytes && request.bytes <= room.bytes - distance;
  };
  if (!is_inside(address - access.address)) {
    access.lanes = lane_bit(leader);
    core.detectors.on_stray(wave, leader, request.site, address, request.bytes, request.writes);
    return false;
  }
  access.slot = wave.group->slot;
  access.first_item = wave.first_item;
  access.site = request.site;
  access.bytes = request.bytes;
  access.lanes = lanes;
  access.writing = access.changing = 0;
  access.first_in_order = 0;
  u64 bits = is_one_lane(lanes)
                 ? measure_one_lane(address - access.address, room.lane_bytes, access)
                 : measure(request.addresses, origin, room.lane_bytes, access);
  if (bits >> 32U != 0 || !is_inside(access.highest)) {
    for_each_lane(lanes, [&](u32 lane) {
      if (!is_inside(request.addresses[lane] - origin)) access.lanes &= ~lane_bit(lane);
    });
    bits = measure(request.addresses, origin, room.lane_bytes, access);
  }
  const u64 misfit = core.kernel().sites[request.site].alignment - 1U;
  if (((bits | access.address) & misfit) != 0 && access.space != Space::own) {
    for_each_lane(access.lanes, [&](u32 lane) {
      const u64 own = request.addresses[lane] + request.offset;
      if ((own & misfit) != 0)
        core.detectors.on_misaligned(wave, lane, request.site, own, request.writes);
    });
  }
  if (access.region != nullptr) core.prefetcher.on_access(wave.number, access);
  if (wave.delayed.step != nullptr)
    settle_before_access(wave, access.address + access.lowest,
                         access.address + access.highest + access.bytes);
  return true;
}

QuietMemory find_quiet_memory(Wave& wave, u64 address, bool writes) {
  Access access;
  Room room = find_room(wave, address, writes, access);
  if (room.bytes == 0 || access.is_watched) return {};
  if (access.region != nullptr) {
    const u64 set = std::max(access.region->set_prefix(), access.in_region) - access.in_region;
    room.bytes = std::min(room.bytes, set);
  }
  return {access.address, room.bytes,
          access.data,    access.region != nullptr ? access.position : 0,
          access.origins, access.unset_bytes,
          room.lane_bytes};
}

void prepare_to_write(Wave& wave, const Access& access) {
  Journal* journal = wave.core->journal();
  if (journal == nullptr || access.region == nullptr) return;
  if (access.span() <= DeviceMemory::page_bytes)
    return journal->save(*access.region, access.in_region + access.lowest, access.span());
  for_each_lane(access.lanes, [&](u32 lane) {
    journal->save(*access.region, access.in_region + access.offsets[lane], access.bytes);
  });
}

Unset read_unset(Wave& wave, const Access& access, u32 offset, u32 size, u64& bits) {
  Unset unset;
  for (u32 at = 0; at < size; ++at) {
    const u64 byte = u64{0xff} << 8 * at;
    Origin origin = access.origins != nullptr ? access.origins[offset + at] : 0;
    if (access.region != nullptr && !access.region->is_set(access.in_region + offset + at, 1)) {
      origin = static_cast<Origin>(Cause::device_memory);
      bits = (bits & ~byte) | u64{access.region->poison} << 8 * at;
    }
    if (origin == 0) continue;
    unset.bits |= byte;
    if (unset.origin == 0 || (origin & was_computed) != 0) unset.origin = origin;
  }
  // The first read is where the finding will say that the value came from.
  const auto cause = static_cast<Cause>(unset.origin);
  if (cause == Cause::shared_memory || cause == Cause::device_memory ||
      cause == Cause::copy_in_flight)
    unset.origin = wave.core->detectors.origin_for(cause, wave, access.site, access.address);
  return unset;
}

void write_unset(const Access& access, u32 offset, u32 size, Unset unset) {
  for (u32 at = 0; at < size; ++at) {
    const u64 byte = unset.bits >> 8 * at & 0xffU;
    // A byte of bit fields counts as set once one of them is.
    const bool is_unset = byte == 0xff || (byte != 0 && (unset.origin & was_computed) != 0);
    if (access.region != nullptr) {
      access.region->mark(access.in_region + offset + at, 1, !is_unset);
      continue;
    }
    u8& origin = access.origins[offset + at];
    *access.unset_bytes += u64{is_unset} - u64{origin != 0};
    origin = is_unset ? static_cast<u8>(unset.origin) : 0;
  }
}

}  // namespace lockstep::checker

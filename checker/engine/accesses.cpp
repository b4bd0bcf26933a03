#include "checker/engine/accesses.hpp"

#include <cstring>

#include "checker/engine/arithmetic.hpp"
#include "checker/engine/scheduler.hpp"

namespace lockstep::checker {
namespace {

template <class Word>
u64 read_as(const void* data) {
  Word word;
  std::memcpy(&word, data, sizeof word);
  return word;
}

// Calls of memcpy with a varying size would take most of the time.

u64 read_bits(const void* data, u64 bytes) {
  if (bytes == 4) return read_as<u32>(data);
  if (bytes == 8) return read_as<u64>(data);
  u64 bits = 0;
  std::memcpy(&bits, data, bytes);
  return bits;
}

void write_bits(void* data, u64 bits, u64 bytes) {
  if (bytes == 4) {
    std::memcpy(data, &bits, 4);
  } else if (bytes == 8) {
    std::memcpy(data, &bits, 8);
  } else {
    std::memcpy(data, &bits, bytes);
  }
}

Place find_place(const WorkItem& item, const Site& site, u64 address, u64 bytes, bool writes) {
  const MemoryMap& memory = item.scheduler->memory();
  if (const Window* window = memory.window_at(address)) {
    const u64 offset = MemoryMap::offset_in_window(address);
    if (offset >= window->bytes || bytes > window->bytes - offset) return {};
    const u64 at = window->offset + offset;
    return {&item.group->shared[at], &item.group->shared_taints[at], at, Space::shared};
  }
  auto* data = reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
  if (const u64 offset = address - item.stack_begin;
      offset < stack_bytes && bytes <= stack_bytes - offset)
    return {data, reinterpret_cast<u8*>(data + stack_bytes), Place::unwatched, Space::own};
  const auto* region = memory.region_for(site, address);
  if (region == nullptr || !region->holds(address, bytes) || (writes && region->is_read_only))
    return {};
  const bool is_watched = region->watched != Place::unwatched;
  const u64 offset = address - region->begin;
  return {data + region->shift, nullptr, is_watched ? region->watched + offset : Place::unwatched,
          Space::global, region->is_written != nullptr ? region->is_written + offset : nullptr};
}

/// The access with its place. One out of bounds, if the launch goes on, gets zeros of its own.
Access begin_access(WorkItem& item, u64 site, u64 address, u64 bytes, bool writes) {
  if (item.delayed.address != 0 &&
      item.delayed.address + item.sites[item.delayed.site].bytes > address &&
      item.delayed.address < address + bytes) {
    settle(item);
  }
  Access access{item, static_cast<u32>(site), address, bytes, writes};
  access.place = find_place(item, item.sites[site], address, bytes, writes);
  const bool is_aligned = (address & (item.sites[site].alignment - 1U)) == 0;
  if (access.place.data == nullptr || (!is_aligned && access.place.space != Space::own))
    item.scheduler->detectors().on_stray(access);
  if (access.place.data == nullptr) access.place.data = item.scheduler->spare_bytes(bytes);
  if (access.place.is_written != nullptr) item.scheduler->detectors().on_tracked_access(access);
  return access;
}

/// Races are found in any order, but a protocol of atomics goes wrong only in some. So other
/// work-items often run before an atomic or volatile access, and always before a poll.
void take_turns(WorkItem& item, u64 site, u64 address, bool reads) {
  const bool is_repeat = reads && std::exchange(item.last_polled, address) == address;
  const bool polls = is_repeat || item.sites[site].has(Site::is_awaited);
  if (polls) settle(item);
  item.has_polled |= polls;
  if (polls || item.scheduler->one_in(2)) item.scheduler->give_way(item, static_cast<u32>(site));
}

void set_taints(const Access& access, Taint taint) {
  if (access.place.taints != nullptr) {
    write_bits(access.place.taints, u64{0x0101010101010101} * taint, access.bytes);
  } else if (taint != 0) {
    access.item.scheduler->detectors().on_bad_store(access, taint);
  }
}

Taint taint_of(const Access& access) {
  const Taint taint = access.place.taints != nullptr ? *access.place.taints : 0;
  return taint == unset_shared ? access.item.scheduler->detectors().on_unset_read(access) : taint;
}

u64 apply_atomic(WorkItem& item, u64 site_number, u64 address, u64 operand, u64 expected) {
  const Site& site = item.sites[site_number];
  const auto operation = static_cast<Atomic>(site.operation);
  Access access = begin_access(item, site_number, address, site.bytes, operation != Atomic::load);
  const u64 old = read_bits(access.place.data, site.bytes);
  const u64 result = atomic_result(operation, site.bytes, old, operand, expected);
  access.writes = !only_reads(operation, old, operand, expected);
  access.changes = result != old;
  item.scheduler->detectors().on_access(access);
  item.taint = operation == Atomic::store ? 0 : taint_of(access);
  if (!access.writes) return old;
  write_bits(access.place.data, result, site.bytes);
  set_taints(access, operation == Atomic::exchange ? 0 : item.taint);
  return old;
}

}  // namespace

u64 load_bits(WorkItem& item, u64 site, u64 address) {
  if (item.sites[site].has(Site::is_volatile)) take_turns(item, site, address, true);
  const Access access = begin_access(item, site, address, item.sites[site].bytes, false);
  item.scheduler->detectors().on_access(access);
  item.taint = taint_of(access);
  return read_bits(access.place.data, access.bytes);
}

void store_bits(WorkItem& item, u64 site, u64 address, u64 bits, u64 taint) {
  if (item.sites[site].has(Site::is_volatile)) take_turns(item, site, address, false);
  Access access = begin_access(item, site, address, item.sites[site].bytes, true);
  access.changes = read_bits(access.place.data, access.bytes) != bits;
  item.scheduler->detectors().on_access(access);
  set_taints(access, static_cast<Taint>(taint));
  write_bits(access.place.data, bits, access.bytes);
  if (item.sites[site].has(Site::is_volatile)) item.delayed.is_overtaken = true;
}

u64 update_atomically(WorkItem& item, u64 site_number, u64 address, u64 operand, u64 expected) {
  const Site& site = item.sites[site_number];
  const bool is_relaxed = !site.has(Site::acquires | Site::releases);
  const auto operation = static_cast<Atomic>(site.operation);
  if (!is_relaxed) settle(item);
  take_turns(item, site_number, address, site.has(Site::has_result));
  if (!site.has(Site::has_result) && is_relaxed && item.delayed.address == 0 && address != 0 &&
      operation != Atomic::compare_exchange && item.scheduler->one_in(2)) {
    item.delayed = {address, operand, static_cast<u32>(site_number)};
    return 0;
  }
  const u64 old = apply_atomic(item, site_number, address, operand, expected);
  item.delayed.is_overtaken = true;
  return old;
}

void settle(WorkItem& item) {
  if (item.delayed.address == 0) return;
  const DelayedAtomic delayed = std::exchange(item.delayed, {});
  // Others must get to see the later write without the earlier one.
  if (delayed.is_overtaken) item.scheduler->yield_to_other_groups(item, delayed.site);
  apply_atomic(item, delayed.site, delayed.address, delayed.operand, 0);
}

void copy_bytes(WorkItem& item, u64 site, u64 to, u64 from, u64 bytes, Taint spoilt) {
  if (bytes == 0) return;
  Detectors& detectors = item.scheduler->detectors();
  const Access read = begin_access(item, site + 1, from, bytes, false);
  Access write = begin_access(item, site, to, bytes, true);
  detectors.on_access(read);
  write.changes = std::memcmp(write.place.data, read.place.data, bytes) != 0;
  detectors.on_access(write);
  if (write.place.taints == nullptr) {
    // Later bytes may be a struct's padding.
    if (const Taint taint = spoilt != 0 ? spoilt : taint_of(read))
      detectors.on_bad_store(write, taint);
  } else if (read.place.taints == nullptr || spoilt != 0) {
    std::memset(write.place.taints, static_cast<int>(spoilt), bytes);
  } else {
    std::memmove(write.place.taints, read.place.taints, bytes);
    for (u8& taint : std::span(write.place.taints, bytes)) {
      if (taint == unset_shared) taint = static_cast<u8>(detectors.on_unset_read(read));
    }
  }
  std::memmove(write.place.data, read.place.data, bytes);
}

void fill_bytes(WorkItem& item, u64 site, u64 to, u64 byte, u64 bytes) {
  if (bytes == 0) return;
  Access write = begin_access(item, site, to, bytes, true);
  write.changes = as_text({write.place.data, bytes}).find_first_not_of(static_cast<char>(byte)) !=
                  std::string_view::npos;
  item.scheduler->detectors().on_access(write);
  if (write.place.taints != nullptr) std::memset(write.place.taints, 0, bytes);
  std::memset(write.place.data, static_cast<int>(byte), bytes);
}

std::string read_text(WorkItem& item, u64 site, u64 address) {
  std::string text;
  for (;; ++address) {
    const auto letter = static_cast<char>(*begin_access(item, site, address, 1, false).place.data);
    if (letter == '\0') return text;
    text += letter;
  }
}

}  // namespace lockstep::checker

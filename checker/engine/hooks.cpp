#include "checker/engine/hooks.hpp"

#include <cstdio>

#include "checker/engine/accesses.hpp"
#include "checker/engine/arithmetic.hpp"
#include "checker/engine/printing.hpp"
#include "checker/engine/scheduler.hpp"

// Modules see a WorkItem as its Lane, which is its first part.

namespace lockstep::checker {
namespace {

Lane* current_lane() { return &Scheduler::current_item(); }

void check_index(WorkItem& item, u32 site, u64 index, u64 length) {
  if (index >= length) item.scheduler->detectors().on_bad_index(item, site, index, length);
}

void check_reach(WorkItem& item, u32 site, u64 offset, u64 bytes, u64 size) {
  if (bytes > 0 && (offset >= size || bytes > size - offset))
    item.scheduler->detectors().on_private_overrun(item, site, offset, bytes, size);
}

void check_origin(WorkItem& item, u32 site, u64 address, u64 bytes, u64 object) {
  const MemoryMap& memory = item.scheduler->memory();
  const Region* origin = memory.origin_of({.object = static_cast<u16>(object)});
  if (bytes == 0 || origin == nullptr || origin->holds(address, bytes)) return;
  // An access that lies in no region reports itself, and can say more.
  const Region* other = memory.region_for({}, address);
  if (other == nullptr || !other->holds(address, bytes)) return;
  item.scheduler->detectors().on_wrong_region(item, site, *origin, address, bytes);
}

void check_use(WorkItem& item, u32 site, Taint taint) {
  if (taint != 0) item.scheduler->detectors().on_bad_use(item, site, taint);
}

void fence(WorkItem& item, u32 site, unsigned spaces, unsigned flags, u64 scope) {
  settle(item);
  item.scheduler->detectors().on_fence(item, site, spaces, flags, static_cast<Scope>(scope));
}

void barrier(WorkItem& item, u32 site, unsigned spaces) {
  settle(item);
  item.scheduler->wait_at_barrier(item, site, spaces);
}

u64 wave_operation(WorkItem& item, u32 site, u64 bits, Taint taint, u64 operand,
                   u64 mask_or_fallback) {
  if (item.sites[site].operation == static_cast<u8>(WaveOperation::sync)) settle(item);
  item.offer = {bits, operand, mask_or_fallback, taint};
  item.scheduler->wait_at_wave_operation(item, site);
  return item.answer;
}

void pause_item(WorkItem& item, u32 site) {
  settle(item);
  item.scheduler->give_way(item, site);
}

void begin_trip(WorkItem& item, u32 site, u32 trip) {
  item.path[item.path_base + item.sites[site].depth - 1] =
      u64{item.sites[site].order} << 32U | trip;
  if (--item.trips_left == 0) pause_item(item, site);
}

void begin_call(WorkItem& item, u32 site) {
  // What is left is for the hooks themselves, and for the callee's variables.
  constexpr u64 reserve = 2 * most_private_bytes;
  if (reinterpret_cast<u64>(__builtin_frame_address(0)) < item.stack_begin + reserve)
    item.scheduler->detectors().on_trap(item, site, "its calls nest too deeply for its stack");
  item.path[item.path_base + item.sites[site].depth] = u64{item.sites[site].order} << 32U;
  item.path_base += item.sites[site].depth + 1U;
  const size_t needed = item.path_base + item.scheduler->job().module.deepest_loop + 1;
  if (item.path.size() < needed) item.path.resize(needed);
}

void end_call(WorkItem& item, u32 site) { item.path_base -= item.sites[site].depth + 1U; }

u64 read_clock(WorkItem& item) { return item.scheduler->read_clock(); }

void begin_printing(WorkItem& item) { item.printed.clear(); }

void add_printed(WorkItem& item, u32 /*site*/, u64 bits) { item.printed.push_back(bits); }

std::string printed_text(WorkItem& item, u32 site) {
  if (item.printed.empty()) return "";
  return format_printf(item.printed, [&](u64 address) { return read_text(item, site, address); });
}

void end_printing(WorkItem& item, u32 site) {
  const std::string text = printed_text(item, site);
  if (!item.scheduler->job().is_silent) std::fwrite(text.data(), 1, text.size(), stdout);
}

void trap(WorkItem& item, u32 site) {
  // A failed `assert` prints, and then traps.
  const std::string said = printed_text(item, site);
  const size_t assertion = said.find("assertion");
  item.scheduler->detectors().on_trap(
      item, site,
      assertion == std::string::npos
          ? "it traps, or reaches code that must not be reached"
          : said.substr(assertion, said.find_last_not_of(".\n") + 1 - assertion));
}

}  // namespace

void* address_of_hook(Hook hook) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  switch (hook) {
    case Hook::current_lane:
      return address(current_lane);
    case Hook::compute:
      return address(compute);
    case Hook::load:
      return address(load_bits);
    case Hook::store:
      return address(store_bits);
    case Hook::atomic:
      return address(update_atomically);
    case Hook::copy:
      return address(copy_bytes);
    case Hook::fill:
      return address(fill_bytes);
    case Hook::index:
      return address(check_index);
    case Hook::reach:
      return address(check_reach);
    case Hook::origin:
      return address(check_origin);
    case Hook::use:
      return address(check_use);
    case Hook::fence:
      return address(fence);
    case Hook::barrier:
      return address(barrier);
    case Hook::wave:
      return address(wave_operation);
    case Hook::trip:
      return address(begin_trip);
    case Hook::call:
      return address(begin_call);
    case Hook::returned:
      return address(end_call);
    case Hook::pause:
      return address(pause_item);
    case Hook::clock:
      return address(read_clock);
    case Hook::print_begin:
      return address(begin_printing);
    case Hook::print_value:
      return address(add_printed);
    case Hook::print_end:
      return address(end_printing);
    case Hook::trap:
    case Hook::count:
      break;
  }
  return address(trap);
}

}  // namespace lockstep::checker

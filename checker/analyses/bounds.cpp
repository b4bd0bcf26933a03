#include "checker/analyses/bounds.hpp"

#include <fmt/format.h>

namespace lockstep::checker {
namespace {

/// How far `bytes` at `offset`, which may have wrapped below 0, reach out of `size`.
u64 excess(u64 offset, u64 bytes, u64 size) {
  return static_cast<i64>(offset) < 0 ? 0 - offset : offset + bytes - size;
}

std::string whereabouts(const MemoryMap& memory, const Access& access) {
  const u64 address = access.address;
  if (const Window* window = memory.window_at(address))
    return beyond(MemoryMap::offset_in_window(address), access.bytes, window->bytes, window->name);
  constexpr u64 page = 4096;
  if (address < page) return "through a null pointer";
  const Region* nearest = memory.origin_of(access.item.sites[access.site]);
  const auto distance = [&](const Region& region) {
    return region.holds(address, access.bytes)
               ? 0
               : excess(address - region.begin, access.bytes, region.bytes);
  };
  if (nearest == nullptr) {
    for (const Region& region : memory.regions()) {
      if (distance(region) <= (nearest != nullptr ? distance(*nearest) : page)) nearest = &region;
    }
  }
  if (nearest == nullptr) return "outside every buffer";
  if (distance(*nearest) == 0) return "the read-only " + nearest->name;
  return beyond(address - nearest->begin, access.bytes, nearest->bytes, nearest->name);
}

Finding diagnose_guard(const Reporter& reporter, const WorkItem& item, u32 site,
                       const std::string& deed, const std::string& remedy) {
  return reporter.diagnose(
      Finding::Kind::guard,
      fmt::format("{} {} at {}", reporter.who(item), deed, reporter.line_of(site)),
      {{site, "the access"}}, remedy);
}

constexpr const char* stay_inside =
    "test the index against the size first, or make the memory larger";

}  // namespace

std::string beyond(u64 offset, u64 bytes, u64 size, const std::string& name) {
  return fmt::format("{} bytes {} of {} ({} bytes)", excess(offset, bytes, size),
                     static_cast<i64>(offset) < 0 ? "before the start" : "past the end", name,
                     size);
}

Finding diagnose_stray(const Reporter& reporter, const Job& job, const MemoryMap& memory,
                       const Access& access) {
  const Site& site = access.item.sites[access.site];
  const std::string verb = verb_for(site, access.writes);
  if (const auto lost = access.place.data == nullptr && job.explain_address
                            ? job.explain_address(access.address, access.bytes)
                            : std::nullopt)
    return diagnose_guard(reporter, access.item, access.site, verb + " " + lost->where,
                          lost->remedy);
  if (access.place.data == nullptr)
    return diagnose_guard(reporter, access.item, access.site,
                          verb + " " + whereabouts(memory, access), stay_inside);
  return diagnose_guard(reporter, access.item, access.site,
                        fmt::format("{} {} misaligned, {} bytes past a multiple of {},", verb,
                                    memory.name_at(site, access.address),
                                    access.address % site.alignment, site.alignment),
                        "test the address before using a wider type for it");
}

Finding diagnose_index(const Reporter& reporter, const WorkItem& item, u32 site, u64 index,
                       u64 length) {
  return diagnose_guard(
      reporter, item, site,
      fmt::format("uses index {} of an array of {}", static_cast<i64>(index), length), stay_inside);
}

Finding diagnose_overrun(const Reporter& reporter, const WorkItem& item, u32 site,
                         const std::string& where) {
  return diagnose_guard(reporter, item, site, "reaches " + where, stay_inside);
}

}  // namespace lockstep::checker

#include "checker/analyses/unspecified.hpp"

#include <fmt/format.h>

namespace lockstep::checker {
namespace {

/// A taint is kept in a byte, so all origins from this one on share it.
constexpr Taint last_origin = 255;

}  // namespace

void UnspecifiedValues::begin_launch(const Job& job) {
  origins_.resize(unset_shared + 1);
  taint_of_site_.assign(job.module.sites.size(), 0);
}

Taint UnspecifiedValues::add(Origin origin) {
  const u32 site = origin.site;
  if (origins_.size() <= last_origin) origins_.push_back(std::move(origin));
  return taint_of_site_[site] = static_cast<u8>(origins_.size() - 1);
}

Taint UnspecifiedValues::from_unset(const Access& read, const MemoryMap& memory) {
  if (const Taint known = taint_of_site_[read.site]) return known;
  return add({read.site, false, memory.name_at(read.item.sites[read.site], read.address)});
}

Taint UnspecifiedValues::from_idle_lane(const WorkItem& item, u32 lane) {
  if (const Taint known = taint_of_site_[item.site]) return known;
  const bool exists = (item.group->waves[item.wave].existing >> lane & 1U) != 0;
  return add({item.site, true,
              fmt::format("lane {} reads lane {}, which {}", item.lane, lane,
                          exists ? "takes no part" : "this wave does not have")});
}

Finding UnspecifiedValues::diagnose(const WorkItem& item, u32 site, Taint taint,
                                    const std::string& deed) const {
  const std::string who = reporter_.who(item);
  const std::string line = reporter_.line_of(site);
  const Reporter::Quote use = {site, "the value is used here"};
  if (taint <= unset_shared || taint == last_origin || taint >= origins_.size()) {
    const char* value = taint == unset_private ? "a private variable that was never set"
                        : taint == divided_by_zero
                            ? "the result of an integer division by zero"
                            : "a value that was never set, or is an idle lane's";
    return reporter_.diagnose(
        Finding::Kind::uninitialised, fmt::format("{} {} {} at {}", who, deed, value, line), {use},
        taint == divided_by_zero ? "test the divisor first" : "give it a value on every path");
  }
  const Origin& origin = origins_[taint];
  const std::string source = reporter_.line_of(origin.site);
  if (origin.is_idle_lane) {
    return reporter_.diagnose(
        Finding::Kind::divergence,
        fmt::format("the wave operation at {} reads an idle lane, and {} {} that value at {}",
                    source, who, deed, line),
        {{origin.site, "for example, " + origin.example}, use},
        fmt::format(
            "let the whole wave of {} lanes take part, give the operation a narrower width, "
            "or leave that value out",
            item.group->wave_width));
  }
  return reporter_.diagnose(
      Finding::Kind::uninitialised,
      fmt::format("{} is read at {} where it was never set, and {} {} that value at {}",
                  origin.example, source, who, deed, line),
      {{origin.site, "the read"}, use},
      "set it first, or leave the value out with a branch: shared memory starts as anything, NaN "
      "too");
}

}  // namespace lockstep::checker

#include "checker/analyses/divergence.hpp"

#include <fmt/format.h>

#include <map>

#include "support/text.hpp"

namespace lockstep::checker {

Finding diagnose_split_group(const Reporter& reporter, const WorkGroup& group) {
  std::map<u32, u64> waiting;
  for (const auto& item : group.items()) {
    if (item->state != WorkItem::State::finished) ++waiting[item->site];
  }
  std::vector<std::string> parts;
  std::vector<Reporter::Quote> quotes;
  for (const auto& [site, count] : waiting) {
    parts.push_back(fmt::format("{} wait at the barrier at {}", count, reporter.line_of(site)));
    quotes.push_back({site, fmt::format("{} wait here", count)});
  }
  if (const u64 returned = group.items().size() - group.unfinished)
    parts.push_back(fmt::format("{} returned", returned));
  return reporter.diagnose(
      Finding::Kind::divergence,
      fmt::format("of {} work-items in group {}, {}", group.items().size(), group.number,
                  join(parts, "; ")),
      quotes,
      "let every work-item of a group reach the same barriers, outside branches on its own index");
}

Finding diagnose_split_wave(const Reporter& reporter, const WorkGroup& group, u32 wave) {
  const Wave& lanes = group.waves[wave];
  const WorkItem* caller = nullptr;
  const WorkItem* absent = nullptr;
  for_each_lane(lanes.at_operation, [&](u32 lane) {
    const WorkItem& item = group.lane(wave, lane);
    const Site& site = item.sites[item.site];
    if (!site.has(Site::has_mask) ||
        (caller != nullptr && item.sites[caller->site].order <= site.order))
      return;
    for_each_lane(item.offer.mask_or_fallback & lanes.living, [&](u32 named) {
      const WorkItem& other = group.lane(wave, named);
      const u64 disagreement =
          (other.offer.mask_or_fallback ^ item.offer.mask_or_fallback) & lanes.living;
      if (caller == &item || (other.site == item.site && disagreement == 0)) return;
      caller = &item;
      absent = &other;
    });
  });
  if (caller == nullptr) return diagnose_split_group(reporter, group);
  const bool is_there = absent->site == caller->site;
  return reporter.diagnose(
      Finding::Kind::divergence,
      fmt::format("the mask {:#x} of {} at {} names lane {}, which {}",
                  caller->offer.mask_or_fallback & lanes.existing, reporter.who(*caller),
                  reporter.line_of(caller->site), absent->lane,
                  is_there ? "gives another mask" : "never arrives"),
      {{caller->site, "the wave operation"},
       {absent->site, fmt::format("lane {} waits here", absent->lane)}},
      "name only the lanes that take this branch, as a ballot before it gives them");
}

Finding diagnose_caller_left_out(const Reporter& reporter, const WorkItem& item) {
  const u64 mask = item.offer.mask_or_fallback;
  return reporter.diagnose(
      Finding::Kind::divergence,
      fmt::format("the mask {:#x} at {} leaves out its caller, lane {}, which is {}", mask,
                  reporter.line_of(item.site), item.lane, reporter.who(item)),
      {{item.site, "the wave operation"}},
      item.lane >= 32 && mask >> 32U == 0
          ? "this wave has 64 lanes, and the mask only 32 bits. Use ~0ull for all "
            "lanes, and keep masks in 64 bits"
          : "only the lanes in a mask may make the call");
}

}  // namespace lockstep::checker

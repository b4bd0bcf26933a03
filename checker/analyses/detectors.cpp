#include "checker/analyses/detectors.hpp"

#include <fmt/format.h>

#include "core/host_array.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

void Detectors::on_launch(const Job& job, const MemoryMap& memory) {
  job_ = &job;
  memory_ = &memory;
  has_raced_ = false;
  held_.reset();
  const u64 needed =
      memory.global_bytes() + RaceFinder::shadow_factor * memory.watched_global_bytes();
  static const u64 available = host_memory_bytes();
  if (needed > available) {
    reporter_.stop(Finding::of_gap(
        "memory",
        fmt::format("looking for races in this launch needs {}, and the host has {}",
                    format_bytes(static_cast<double>(needed)),
                    format_bytes(static_cast<double>(available))),
        "try a smaller input"));
  }
  // Each core may run a checker, so the overflow pool takes only a part of what is left.
  races_.begin_launch({job.module.sites, job.shape.groups.total(), memory.shared_bytes(),
                       memory.watched_global_bytes(), (available - needed) / 4,
                       job.kernel.releases != 0, !reporter_.waivers.empty()});
  reporter_.begin_launch(job);
  race_reports_.begin_launch(job, memory);
  unspecified_.begin_launch(job);
  spins_.begin_launch(job);
}

void Detectors::on_group_end(const WorkGroup& group) {
  report_held(group);
  races_.ordering().end_group(group.slot);
  if (!races_.has_forgotten()) return;
  reporter_.stop(Finding::of_gap(
      "memory",
      reporter_.kernel() +
          " made too many unordered accesses to remember, so races cannot be ruled out",
      "try a smaller input"));
}

void Detectors::on_barrier(const WorkGroup& group) {
  report_held(group);
  const auto items = group.items();
  const u32 site = items.front()->site;
  const auto other =
      std::ranges::find_if(items, [&](const auto& item) { return item->site != site; });
  if (group.unfinished == items.size() && other != items.end() &&
      reporter_.is_new(Reporter::Topic::divergence, site, (*other)->site)) {
    reporter_.raise(diagnose_split_group(reporter_, group));
  }
  races_.barrier(group.slot, group.barrier_spaces);
}

void Detectors::on_group_stuck(const WorkGroup& group) {
  if (group.at_barrier < group.unfinished) reporter_.stop(diagnose_split_group(reporter_, group));
  const auto waiting =
      std::ranges::find(group.items(), WorkItem::State::at_barrier, &WorkItem::state);
  if (reporter_.is_new(Reporter::Topic::divergence, (*waiting)->site, (*waiting)->site))
    reporter_.raise(diagnose_split_group(reporter_, group));
}

void Detectors::on_caller_left_out(const WorkItem& item) {
  if (reporter_.is_new(Reporter::Topic::divergence, item.site))
    reporter_.raise(diagnose_caller_left_out(reporter_, item));
}

void Detectors::on_conflicts(const Access& access,
                             std::span<const RaceFinder::Conflict> conflicts) {
  for (const auto& conflict : conflicts) {
    if (!race_reports_.on_conflict(access, conflict)) continue;
    has_raced_ = true;
    held_.reset();
  }
}

void Detectors::on_stray(const Access& access) {
  // Going on means finding other bytes for it.
  constexpr u64 most_spare_bytes = 1 << 20;
  if (access.bytes > most_spare_bytes)
    reporter_.stop(diagnose_stray(reporter_, *job_, *memory_, access));
  if (reporter_.is_new(Reporter::Topic::bounds, access.site))
    reporter_.raise(diagnose_stray(reporter_, *job_, *memory_, access));
}

void Detectors::on_bad_index(const WorkItem& item, u32 site, u64 index, u64 length) {
  if (reporter_.is_new(Reporter::Topic::bounds, site))
    reporter_.raise(diagnose_index(reporter_, item, site, index, length));
}

void Detectors::on_wrong_region(const WorkItem& item, u32 site, const Region& origin, u64 address,
                                u64 bytes) {
  if (!reporter_.is_new(Reporter::Topic::bounds, site)) return;
  reporter_.raise(diagnose_overrun(
      reporter_, item, site, beyond(address - origin.begin, bytes, origin.bytes, origin.name)));
}

void Detectors::on_tracked_access(const Access& access) {
  const Site& site = access.item.sites[access.site];
  const bool reads = !access.writes || (site.has(Site::is_atomic) &&
                                        site.operation > static_cast<u8>(Atomic::exchange));
  // Later bytes may be a struct's padding.
  if (reads && *access.place.is_written == 0 &&
      reporter_.is_new(Reporter::Topic::unset_global, access.site)) {
    reporter_.note(fmt::format(
        "{}: this reads device memory that nothing has written, which holds poison here",
        reporter_.line_of(access.site)));
  }
  if (access.writes) std::fill_n(access.place.is_written, access.bytes, 1);
}

void Detectors::on_bad_use(const WorkItem& item, u32 site, Taint taint) {
  constexpr std::array deeds = {"branches on", "takes an address from", "passes on"};
  report_or_hold(item, site, taint, deeds.at(item.sites[site].operation));
}

void Detectors::report_or_hold(const WorkItem& item, u32 site, Taint taint, const char* deed) {
  const bool is_from_shared = unspecified_.is_from_shared(taint);
  if (held_ || (is_from_shared && has_raced_) ||
      !reporter_.is_new(Reporter::Topic::unset_value, site, taint))
    return;
  const Finding found = unspecified_.diagnose(item, site, taint, deed);
  if (!is_from_shared) {
    reporter_.raise(found);
  } else if (!reporter_.waives(found)) {
    held_.emplace(Held{found, item.group});
  }
}

void Detectors::report_held(const WorkGroup& group) {
  if (held_ && held_->group == &group) reporter_.raise(std::exchange(held_, std::nullopt)->finding);
}

void Detectors::on_time_passing() {
  if (held_ && --held_->patience == 0) report_held(*held_->group);
}

void Detectors::on_finding(const Finding& finding) {
  if (held_ && finding.kind != Finding::Kind::race) report_held(*held_->group);
}

void Detectors::on_trap(const WorkItem& item, u32 site, const std::string& why) {
  reporter_.stop(reporter_.diagnose(
      Finding::Kind::crash,
      fmt::format("{} stops at {}: {}", reporter_.who(item), reporter_.line_of(site), why),
      {{site, "it stops here"}}, ""));
}

}  // namespace lockstep::checker

#include "backends/checker/detect/detectors.hpp"

#include <fmt/format.h>

#include "core/host_array.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

void Detectors::on_launch(const Job& job, const MemoryMap& memory) {
  memory_ = &memory;
  held_.reset();
  const u64 needed =
      memory.global_bytes() + RaceFinder::shadow_factor * memory.watched_global_bytes();
  static const u64 available = host_memory_bytes();
  if (needed > available) {
    throw Unsupported(
        "memory", fmt::format("looking for races in this launch may need {}, and the host has {}",
                              format_bytes(static_cast<double>(needed)),
                              format_bytes(static_cast<double>(available))));
  }
  // The witnesses may also use what the buffers that are only read leave of their share.
  const u64 share = std::min(memory.global_bytes(),
                             (available - memory.global_bytes()) / RaceFinder::shadow_factor);
  races_.begin_launch({job.module.sites, job.shape.groups.total(), memory.shared_bytes(),
                       memory.watched_global_bytes(), share, job.kernel.releases != 0});
  reporter_.begin_launch(job);
  race_reports_.begin_launch(job, memory);
  unspecified_.begin_launch(job);
  spins_.begin_launch(job);
}

void Detectors::on_group_end(const WorkGroup& group) {
  report_held(group);
  races_.ordering().end_group(group.slot);
  if (!races_.has_forgotten()) return;
  reporter_.note(fmt::format(
      "{} made too many unordered accesses to remember them all, so a race may have been missed",
      reporter_.kernel()));
}

void Detectors::on_barrier(const WorkGroup& group) {
  report_held(group);
  const auto items = group.items();
  const auto is_elsewhere = [&](const auto& item) { return item->site != items.front()->site; };
  if (std::ranges::any_of(items, is_elsewhere)) report_split_group(reporter_, group);
  races_.barrier(group.slot, group.barrier_spaces);
}

void Detectors::on_bad_use(const WorkItem& item, u32 site, Taint taint) {
  constexpr std::array deeds = {"branches on", "takes an address from", "passes on"};
  report_or_hold(item, site, taint, deeds.at(item.sites[site].operation));
}

void Detectors::report_or_hold(const WorkItem& item, u32 site, Taint taint, const char* deed) {
  if (held_) return;
  try {
    unspecified_.report(item, site, taint, deed);
  } catch (const Finding& finding) {
    if (!unspecified_.is_from_shared(taint)) throw;
    held_.emplace(Held{finding, item.group});
  }
}

void Detectors::report_held(const WorkGroup& group) const {
  if (held_ && held_->group == &group) throw Finding(held_->finding);
}

void Detectors::on_time_passing() {
  if (held_ && --held_->patience == 0) report_held(*held_->group);
}

void Detectors::on_finding(const Finding& finding) const {
  if (held_ && !std::string_view(finding.what()).starts_with("race")) report_held(*held_->group);
}

void Detectors::on_trap(const WorkItem& item, u32 site, const std::string& why) {
  reporter_.report(
      "crash", fmt::format("{} stops at {}: {}", reporter_.who(item), reporter_.line_of(site), why),
      {{site, "it stops here"}}, "");
}

}  // namespace lockstep::checker

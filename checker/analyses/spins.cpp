#include "checker/analyses/spins.hpp"

#include <fmt/format.h>

namespace lockstep::checker {
namespace {

constexpr u64 most_idle_steps = 1 << 21;

}  // namespace

void Spins::begin_launch(const Job& job) {
  job_ = &job;
  steps_ = last_progress_ = 0;
  last_polls_.assign(job.resident_groups, {});
}

bool Spins::is_suspected(const std::vector<WorkGroup*>& resident) const {
  return steps_ - last_progress_ > most_idle_steps &&
         std::ranges::all_of(resident, [&](const WorkGroup* group) {
           return steps_ - last_polls_[group->slot].step < most_idle_steps / 4;
         });
}

void Spins::report_spin(const std::vector<WorkGroup*>& resident) const {
  const Poll& poll = last_polls_[resident.front()->slot];
  const bool has_unstarted = job_->shape.groups.total() > job_->resident_groups;
  reporter_.stop(reporter_.diagnose(
      Finding::Kind::endless_loop,
      fmt::format("a spin that cannot end: {} waits at {} for a change that none of the {} "
                  "resident groups will make",
                  reporter_.who(*poll.item), reporter_.line_of(poll.site), resident.size()),
      {{poll.site, "the wait"}},
      has_unstarted
          ? "groups start in any order, and only a few run at once. Wait only for one that has "
            "started, such as by numbering groups with an atomic counter"
          : "see that some work-item writes the value that is waited for"));
}

void Spins::report_deadline(const std::vector<WorkGroup*>& resident) const {
  // One that is in a loop tells more than one that waits for it.
  const WorkItem* busy = nullptr;
  for (const auto& item : resident.front()->items()) {
    if (item->state == WorkItem::State::finished) continue;
    if (busy == nullptr || (item->state == WorkItem::State::runnable && item->site != 0))
      busy = item.get();
  }
  reporter_.stop(reporter_.diagnose(
      Finding::Kind::deadline,
      fmt::format("{} was still running when its time was up, with {} at {}", reporter_.kernel(),
                  reporter_.who(*busy), reporter_.line_of(busy->site)),
      {{busy->site, "it was here"}},
      "if this loop does end, try a smaller input or a longer --timeout"));
}

}  // namespace lockstep::checker

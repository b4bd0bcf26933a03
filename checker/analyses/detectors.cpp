#include "checker/analyses/detectors.hpp"

#include <fmt/format.h>

#include "checker/analyses/bounds.hpp"
#include "checker/analyses/divergence.hpp"
#include "checker/program/vendors_files.hpp"
#include "core/errors.hpp"

namespace lockstep::checker {

using Topic = Reporter::Topic;

void Detectors::on_launch(const LaunchLayout& layout, const GroupOrder& order,
                          bool is_speculating) {
  const PreparedKernel& kernel = layout.job.kernel;
  has_raced_in_ = {};
  held_.clear();
  may_excuse_races_ = !sink_.waivers.empty() || is_vendors_kernel(kernel.entry.name);
  reporter_.begin_launch(layout, is_speculating);
  races_.begin_launch({kernel.sites, layout.shared_bytes, kernel.traits.releases,
                       kernel.traits.syncs_waves, !sink_.waivers.empty()});
  race_reports_.begin_launch(order);
  unset_.begin_launch();
  spins_.begin_launch();
  if (layout.job.footprint != nullptr) footprint_.begin_launch();
  has_rare_listeners_ =
      aliasing_.begin_launch() || layout.job.footprint != nullptr || layout.job.counts != nullptr;
  if (kernel.counted_blocks) costs_.begin_launch();
}

void Detectors::tell_rare_listeners(const Wave& wave, const Access& access) {
  if (reporter_.job().counts != nullptr) costs_.on_access(access);
  if (access.region == nullptr) return;
  if (reporter_.job().footprint != nullptr) footprint_.record(access);
  aliasing_.on_access(wave, access);
}

void Detectors::hand_over_records(const Job& job) {
  if (job.footprint != nullptr) footprint_.add_to(*job.footprint);
  if (job.counts != nullptr) costs_.add_to(*job.counts);
}

template <class Test>
void Detectors::report_held(const Test& is_due) {
  for (size_t at = 0; at < held_.size();) {
    if (!is_due(held_[at])) {
      ++at;
      continue;
    }
    // If this one ends the launch, the others are dropped.
    std::vector<Held> all = std::exchange(held_, {});
    reporter_.raise(all[at].finding);
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(at));
    held_ = std::move(all);
  }
}

void Detectors::on_launch_end() {
  reporter_.stop_speculating();
  report_held([](const Held&) { return true; });
}

void Detectors::require_memory() {
  if (!races_.has_forgotten()) return;
  reporter_.stop(Finding::of_gap(
      "memory",
      reporter_.kernel() + " made too many accesses to remember, so races cannot be ruled out",
      "try a smaller input"));
}

void Detectors::on_group_end(const WorkGroup& group) {
  report_held([&](const Held& held) { return held.group == &group; });
  races_.ordering().end_group(group.slot);
  require_memory();
}

void Detectors::on_time_passing() {
  report_held([](Held& held) { return --held.patience == 0; });
  require_memory();
}

void Detectors::on_conflicts(const Wave& wave, const Access& access,
                             std::span<const RaceFinder::Conflict> conflicts) {
  const bool is_global = access.space == Space::global;
  for (const auto& conflict : conflicts) {
    // If the finding ends the launch, those that it explains must be gone by then.
    std::vector<Held> explained;
    const auto kept = std::stable_partition(held_.begin(), held_.end(), [&](const Held& held) {
      return (held.group == nullptr) != is_global;
    });
    std::move(kept, held_.end(), std::back_inserter(explained));
    held_.erase(kept, held_.end());
    if (race_reports_.on_conflict(wave, access, access.address, conflict)) {
      has_raced_in_.at(static_cast<size_t>(access.space)) = true;
    } else {
      std::ranges::move(explained, std::back_inserter(held_));
    }
  }
}

void Detectors::on_stray(const Wave& wave, u32 lane, u32 site, u64 address, u64 bytes,
                         bool writes) {
  raise_once(Topic::bounds, site, [&] {
    const LostAddress lost = explain_stray(reporter_.layout(), *wave.frame, address, bytes);
    return diagnose_guard(reporter_, wave, lane, site,
                          verb_for(reporter_.site(site), writes) + " " + lost.where, lost.remedy);
  });
}

void Detectors::on_misaligned(const Wave& wave, u32 lane, u32 site, u64 address, bool writes) {
  raise_once(Topic::bounds, site, [&] {
    const unsigned alignment = reporter_.site(site).alignment;
    return diagnose_guard(
        reporter_, wave, lane, site,
        fmt::format("{} {} misaligned, {} bytes past a multiple of {},",
                    verb_for(reporter_.site(site), writes), reporter_.layout().name_at(address),
                    address % alignment, alignment),
        "test the address before using a wider type for it");
  });
}

void Detectors::on_bad_index(const Wave& wave, u32 lane, u32 site, i64 index, i64 length) {
  raise_once(Topic::bounds, site, [&] {
    return diagnose_guard(reporter_, wave, lane, site,
                          fmt::format("uses index {} of an array of {}", index, length),
                          stay_inside);
  });
}

void Detectors::on_bad_free(const Wave& wave, u32 lane, u32 site, u64 address) {
  raise_once(Topic::bounds, site, [&] {
    const Region* region = reporter_.layout().memory.find(address);
    const std::string what = region == nullptr ? "what is no allocation"
                             : region->address == (address & without_view)
                                 ? region->describe() + ","
                                 : "an address inside " + region->describe() + ",";
    return diagnose_guard(
        reporter_, wave, lane, site, "frees " + what,
        "free only what a kernel allocated, once, and by the pointer that it was given as");
  });
}

void Detectors::on_fence(const Wave& wave, u32 site, unsigned spaces, unsigned flags, Scope scope) {
  for_each_lane(wave.active, [&](u32 lane) {
    races_.ordering().fence({wave.group->slot, wave.item(lane)}, spaces, flags, scope);
  });
  race_reports_.on_fence(site, spaces, flags, scope);
}

void Detectors::on_barrier(const WorkGroup& group) {
  report_held([&](const Held& held) { return held.group == &group; });
  u32 site = 0;
  u32 other_site = 0;
  bool has_returned = false;
  const auto is_same_barrier = [&](u32 one, u32 other) {
    const auto match = static_cast<BarrierMatch>(
        std::max(reporter_.site(one).operation, reporter_.site(other).operation));
    return one == other || match == BarrierMatch::any ||
           (match == BarrierMatch::same_source &&
            reporter_.site(one).frame == reporter_.site(other).frame);
  };
  for (const Wave& wave : group.waves) {
    has_returned |= wave.living != wave.existing;
    for (const Path& path : wave.paths)
      (site == 0 || is_same_barrier(site, path.step->site) ? site : other_site) = path.step->site;
  }
  if (other_site != 0 || (has_returned && !reporter_.job().rules.allows_early_return)) {
    if (reporter_.is_new(Topic::divergence, std::min(site, other_site), std::max(site, other_site)))
      reporter_.raise(diagnose_split_group(reporter_, group));
  } else if (has_returned && reporter_.is_new(Topic::remark, site)) {
    reporter_.note(site,
                   "some work-items return before this barrier. GPUs wait only for the others, and "
                   "OpenCL forbids it");
  }
  races_.barrier(group.slot, group.barrier_spaces);
  aliasing_.on_barrier(group);
}

void Detectors::on_caller_left_out(const Wave& wave, u32 lane, u32 site, u64 mask) {
  raise_once(Topic::divergence, site,
             [&] { return diagnose_caller_left_out(reporter_, wave, lane, site, mask); });
}

void Detectors::on_absent_lane_named(const Wave& wave, u32 lane, u32 site, u64 mask, u32 named) {
  raise_once(Topic::divergence, site,
             [&] { return diagnose_absent_lane(reporter_, wave, lane, site, mask, named); });
}

void Detectors::on_named_lane_elsewhere(const Wave& wave, u32 lane, u64 mask, u32 named) {
  raise_once(Topic::divergence, site_of_lane(wave, lane),
             [&] { return diagnose_split_wave(reporter_, wave, lane, mask, named); });
}

void Detectors::on_bad_width(const Wave& wave, u32 lane, u32 site, i32 width) {
  raise_once(Topic::divergence, site,
             [&] { return diagnose_width(reporter_, wave, lane, site, width); });
}

void Detectors::on_wait_within_wave(u32 site) {
  if (reporter_.is_new(Topic::remark, site))
    reporter_.note(site,
                   "a lane waits here for another lane of its own wave, which can hang an AMD GPU");
}

void Detectors::on_unset_use(const Wave& wave, u32 lane, u32 site, Origin origin, Use use) {
  const Cause cause = unset_.cause_of(origin);
  const bool is_global = cause == Cause::device_memory;
  const bool may_be_race = is_global || cause == Cause::shared_memory;
  if ((may_be_race && has_raced_in_.at(is_global ? 1 : 0)) ||
      !reporter_.is_new(Topic::unset_value, site, origin & source_bits))
    return;
  const Finding found = unset_.diagnose(wave, lane, site, origin, use);
  if (!may_be_race) {
    reporter_.raise(found);
  } else if (!reporter_.waives(found)) {
    held_.push_back({found, is_global ? nullptr : wave.group, is_global ? 1 << 12 : 16});
  }
}

void Detectors::on_unset_to_host(u32 site, Origin origin) {
  if (unset_.cause_of(origin) == Cause::device_memory && reporter_.is_new(Topic::remark, site))
    reporter_.note(site, "this copies device memory that nothing has written to the host's memory");
}

void Detectors::on_trap(const Wave& wave, u32 site, const std::string& why) {
  reporter_.stop(reporter_.diagnose(
      Finding::Kind::crash,
      fmt::format("{} stops at {}: {}", reporter_.who(wave, first_lane(wave.active)),
                  reporter_.line_of(site), why),
      {{site, "it stops here"}}, ""));
}

void Detectors::on_not_modelled(u32 site, const std::string& what) {
  const Location place = reporter_.source_of(site);
  const std::string lead =
      place.line == 0 ? "" : fmt::format("{}:{}:{}: ", place.file, place.line, place.column);
  throw NotModelled(lead + "error: the checker does not model " + what);
}

void Detectors::on_endless_loop(const LoopProbe::Suspect& suspect) {
  reporter_.stop(reporter_.diagnose(
      Finding::Kind::deadline,
      fmt::format("{} was still running when its time was up, with {} at {}", reporter_.kernel(),
                  reporter_.who(suspect.group, suspect.item), reporter_.line_of(suspect.site)),
      {{suspect.site, "this loop shows no sign of ending"}},
      "if this loop does end, try a smaller input or a longer --timeout"));
}

void Detectors::on_too_large(u64 groups_done) {
  const u64 groups = reporter_.job().shape.groups.total();
  reporter_.stop(Finding::of_gap(
      "too_large",
      fmt::format("{} is too large to check in the time: {} of its {} groups ran ({:.2g}%)",
                  reporter_.kernel(), groups_done, groups,
                  100.0 * static_cast<double>(groups_done) / static_cast<double>(groups)),
      "try a smaller input or a longer --timeout"));
}

}  // namespace lockstep::checker

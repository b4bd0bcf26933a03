#pragma once

#include "checker/analyses/bounds.hpp"
#include "checker/analyses/divergence.hpp"
#include "checker/analyses/race_reports.hpp"
#include "checker/analyses/spins.hpp"
#include "checker/analyses/unspecified.hpp"
#include "core/errors.hpp"

namespace lockstep::checker {

/// The events of a launch. Each goes to the detectors that listen to it, and may throw a
/// FindingError.
class Detectors {
 public:
  explicit Detectors(u32 wave_width) : races_(wave_width) {}
  Detectors(const Detectors&) = delete;
  Detectors& operator=(const Detectors&) = delete;

  Reporter& reporter() { return reporter_; }

  /// Ends the launch as incomplete if the host lacks the memory to watch it.
  void on_launch(const Job& job, const MemoryMap& memory);
  void on_group_start(const WorkGroup& group) {
    races_.begin_group(group.slot, group.number, group.items().size());
  }
  void on_group_end(const WorkGroup& group);
  void on_step(const WorkItem& item, bool is_progress) {
    spins_.on_step(item);
    if (is_progress) spins_.on_progress();
  }

  void on_access(const Access& access) {
    if (access.changes && access.place.space != Space::own) spins_.on_progress();
    if (access.place.watched == Place::unwatched) return;
    const auto conflicts = races_.record({{access.item.group->slot, access.item.index},
                                          access.site,
                                          static_cast<size_t>(access.place.space),
                                          access.place.watched,
                                          access.bytes,
                                          access.writes,
                                          access.changes});
    if (!conflicts.empty()) on_conflicts(access, conflicts);
  }
  /// To memory of which it is known what has been written.
  void on_tracked_access(const Access& access);
  void on_fence(const WorkItem& item, u32 site, unsigned spaces, unsigned flags, Scope scope) {
    races_.ordering().fence({item.group->slot, item.index}, spaces, flags, scope);
    race_reports_.on_fence(site, spaces, flags, scope);
  }
  /// Every work-item has reached some barrier.
  void on_barrier(const WorkGroup& group);
  void on_caller_left_out(const WorkItem& item);
  void on_wave_sync(const WorkGroup& group, u32 wave, u64 lanes, unsigned spaces) {
    races_.ordering().sync_wave(group.slot, wave, lanes, spaces);
  }

  void on_stray(const Access& access);
  void on_bad_index(const WorkItem& item, u32 site, u64 index, u64 length);
  void on_wrong_region(const WorkItem& item, u32 site, const Region& origin, u64 address,
                       u64 bytes);
  [[noreturn]] void on_private_overrun(const WorkItem& item, u32 site, u64 offset, u64 bytes,
                                       u64 size) {
    reporter_.stop(
        diagnose_overrun(reporter_, item, site, beyond(offset, bytes, size, "a private variable")));
  }

  Taint on_unset_read(const Access& read) { return unspecified_.from_unset(read, *memory_); }
  Taint on_idle_lane(const WorkItem& item, u32 lane) {
    return unspecified_.from_idle_lane(item, lane);
  }
  void on_bad_store(const Access& write, Taint taint) {
    report_or_hold(write.item, write.site, taint, "stores");
  }
  void on_bad_use(const WorkItem& item, u32 site, Taint taint);

  /// Returns only if some wait at a barrier, the others have returned, and the launch may go on.
  void on_group_stuck(const WorkGroup& group);
  [[noreturn]] void on_wave_stuck(const WorkGroup& group, u32 wave) {
    reporter_.stop(diagnose_split_wave(reporter_, group, wave));
  }
  [[noreturn]] void on_trap(const WorkItem& item, u32 site, const std::string& why);

  [[nodiscard]] bool suspects_spin(const std::vector<WorkGroup*>& resident) const {
    return spins_.is_suspected(resident);
  }
  void on_spin(const std::vector<WorkGroup*>& resident, bool was_helped) {
    if (!was_helped) spins_.report_spin(resident);
    spins_.on_progress();
  }
  void on_deadline(const std::vector<WorkGroup*>& resident) { spins_.report_deadline(resident); }

  /// Every few turns.
  void on_time_passing();
  /// The launch is ending with this finding. Throws one that was held back, if that came first.
  void on_finding(const Finding& finding);

 private:
  /// A read of unset shared memory is often half of a race whose write has yet to run, and the race
  /// says more. So its finding waits until the group's next barrier.
  struct Held {
    Finding finding;
    const WorkGroup* group;
    int patience = 8;
  };

  void report_or_hold(const WorkItem& item, u32 site, Taint taint, const char* deed);
  void report_held(const WorkGroup& group);
  void on_conflicts(const Access& access, std::span<const RaceFinder::Conflict> conflicts);

  Reporter reporter_;
  RaceFinder races_;
  RaceReports race_reports_{reporter_, races_};
  UnspecifiedValues unspecified_{reporter_};
  Spins spins_{reporter_};
  const Job* job_ = nullptr;
  const MemoryMap* memory_ = nullptr;
  std::optional<Held> held_;
  bool has_raced_ = false;
};

}  // namespace lockstep::checker

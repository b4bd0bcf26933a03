#pragma once

#include "checker/analyses/aliasing.hpp"
#include "checker/analyses/cost_counter.hpp"
#include "checker/analyses/footprint.hpp"
#include "checker/analyses/loop_probe.hpp"
#include "checker/analyses/race_reports.hpp"
#include "checker/analyses/spins.hpp"
#include "checker/analyses/unset_values.hpp"
#include "checker/engine/access.hpp"

namespace lockstep::checker {

/// The events of one core's part of a launch. Each goes to the analyses that listen to it, and may
/// throw a FindingError.
class Detectors {
 public:
  Detectors(u32 wave_width, FindingSink& sink)
      : sink_(sink), reporter_(sink), races_(wave_width, DeviceMemory::capacity()) {}
  Detectors(const Detectors&) = delete;
  Detectors& operator=(const Detectors&) = delete;

  Reporter& reporter() { return reporter_; }
  [[nodiscard]] const RaceFinder& races() const { return races_; }

  /// Whether a race in this launch might go unreported: by a waiver, or in a vendor's own kernel.
  [[nodiscard]] bool may_excuse_races() const { return may_excuse_races_; }

  void on_launch(const LaunchLayout& layout, const GroupOrder& order, bool is_speculating);
  /// Also if it ends early.
  void on_launch_end();
  /// After a run that counts, and not one that is undone.
  void hand_over_records(const Job& job);
  void on_group_start(const WorkGroup& group) {
    races_.begin_group(group.slot, group.turn, group.items);
    aliasing_.begin_group(group);
  }
  void on_group_end(const WorkGroup& group);
  /// Every few turns.
  void on_time_passing();

  // Memory.
  void on_access(const Wave& wave, const Access& access) {
    if (has_rare_listeners_) tell_rare_listeners(wave, access);
    look_for_races(wave, access);
  }
  void look_for_races(const Wave& wave, const Access& access) {
    if (!access.is_watched) return;
    if (access.changing != 0) spins_.on_progress();
    const auto conflicts = races_.record(access);
    if (!conflicts.empty()) on_conflicts(wave, access, conflicts);
  }
  /// In place of `on_access`, for a read of QuietMemory by a launch that has a footprint.
  void on_quiet_read(u32 site, u64 position, u64 bytes) {
    footprint_.record_read(site, position, bytes);
  }
  void on_stray(const Wave& wave, u32 lane, u32 site, u64 address, u64 bytes, bool writes);
  void on_misaligned(const Wave& wave, u32 lane, u32 site, u64 address, bool writes);
  void on_bad_index(const Wave& wave, u32 lane, u32 site, i64 index, i64 length);
  void on_bad_free(const Wave& wave, u32 lane, u32 site, u64 address);

  // Synchronisation.
  void on_fence(const Wave& wave, u32 site, unsigned spaces, unsigned flags, Scope scope);
  /// Every work-item that lives has reached some barrier.
  void on_barrier(const WorkGroup& group);
  void on_wave_sync(const Wave& wave, u64 lanes, unsigned spaces) {
    races_.ordering().sync_wave(wave.group->slot, wave.number, lanes, spaces);
  }
  void on_caller_left_out(const Wave& wave, u32 lane, u32 site, u64 mask);
  void on_absent_lane_named(const Wave& wave, u32 lane, u32 site, u64 mask, u32 named);
  void on_named_lane_elsewhere(const Wave& wave, u32 lane, u64 mask, u32 named);
  void on_bad_width(const Wave& wave, u32 lane, u32 site, i32 width);
  void on_wait_within_wave(u32 site);

  // Unset values.
  Origin origin_for(Cause cause, const Wave& wave, u32 site, u64 detail = 0) {
    return unset_.origin_for(cause, wave, site, detail);
  }
  [[nodiscard]] Cause cause_of(Origin origin) const { return unset_.cause_of(origin); }
  void on_unset_use(const Wave& wave, u32 lane, u32 site, Origin origin, Use use);
  void on_unset_to_host(u32 site, Origin origin);

  // Costs.
  void on_block(size_t block, u64 lanes) { costs_.on_block(block, lanes); }

  // Progress.
  void on_progress() { spins_.on_progress(); }
  void on_poll(const Wave& wave, u32 site) { spins_.on_poll(wave, site); }
  [[nodiscard]] bool suspects_spin(std::span<const WorkGroup* const> resident) const {
    return spins_.is_suspected(resident);
  }
  void on_spin(std::span<const WorkGroup* const> resident, bool was_helped) {
    if (!was_helped) spins_.report(resident);
    spins_.on_progress();
  }
  [[noreturn]] void on_trap(const Wave& wave, u32 site, const std::string& why);
  [[noreturn]] void on_not_modelled(u32 site, const std::string& what);
  [[noreturn]] void on_endless_loop(const LoopProbe::Suspect& suspect);
  [[noreturn]] void on_too_large(u64 groups_done);

 private:
  /// A read of unset memory is often half of a race whose write has yet to run, and the race says
  /// more. So its finding waits: for the group's next barrier, or in device memory for the launch's
  /// end.
  struct Held {
    Finding finding;
    const WorkGroup* group;  ///< null for device memory
    int patience;
  };

  template <class Test>
  void report_held(const Test& is_due);
  template <class Diagnose>
  void raise_once(Reporter::Topic topic, u32 site, const Diagnose& diagnose) {
    if (reporter_.is_new(topic, site)) reporter_.raise(diagnose());
  }
  void on_conflicts(const Wave& wave, const Access& access,
                    std::span<const RaceFinder::Conflict> conflicts);
  void require_memory();
  void tell_rare_listeners(const Wave& wave, const Access& access);

  FindingSink& sink_;
  Reporter reporter_;
  RaceFinder races_;
  RaceReports race_reports_{reporter_, races_};
  UnsetValues unset_{reporter_};
  Spins spins_{reporter_};
  Aliasing aliasing_{reporter_};
  FootprintRecorder footprint_{reporter_};
  CostCounter costs_{reporter_};
  bool has_rare_listeners_ = false;
  bool may_excuse_races_ = false;
  std::vector<Held> held_;
  std::array<bool, 2> has_raced_in_ = {};  ///< by Space
};

}  // namespace lockstep::checker

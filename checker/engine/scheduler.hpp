#pragma once

#include "checker/analyses/detectors.hpp"
#include "checker/engine/work_group.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"

namespace lockstep::checker {

/// Runs launches as an adversary would: groups start in a shuffled order, a few are resident at a
/// time, and work-items take turns in a shuffled order. It tells the detectors what happens.
class Scheduler {
 public:
  explicit Scheduler(u32 wave_width) : wave_width_(wave_width), detectors_(wave_width) {}

  /// Throws a FindingError where the Reporter ends the launch, or Unsupported if the launch does
  /// not fit.
  void run(const Job& job);
  Detectors& detectors() { return detectors_; }

  // The rest is for the hooks, which run on a work-item's fiber.

  static WorkItem& current_item();
  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] const MemoryMap& memory() const { return *memory_; }
  bool one_in(u64 chances) { return random_.next() % chances == 0; }
  /// A time that only ever rises, in no real unit.
  u64 read_clock() { return clock_ += 1000; }

  /// Zeros, for an access that has no place.
  std::byte* spare_bytes(u64 count) {
    spare_.assign(count, {});
    return spare_.data();
  }

  /// Lets other work-items run first.
  void give_way(WorkItem& item, u32 site);
  /// Lets other groups run for a while.
  void yield_to_other_groups(WorkItem& item, u32 site);
  void wait_at_barrier(WorkItem& item, u32 site, unsigned spaces);
  /// Returns when the item's offer has its answer.
  void wait_at_wave_operation(WorkItem& item, u32 site);

 private:
  void run_groups();
  void start(WorkGroup& group, u64 number);
  void run_turn(WorkGroup& group);
  void finish(WorkItem& item);
  void open_barrier(WorkGroup& group);
  void meet_if_blocked(WorkGroup& group, u32 wave);
  void watch_progress(const std::vector<WorkGroup*>& resident);

  u32 wave_width_;
  Detectors detectors_;
  std::vector<std::unique_ptr<WorkGroup>> groups_;
  const Job* job_ = nullptr;
  std::optional<MemoryMap> memory_;
  Dispatch dispatch_;
  std::function<void()> task_;
  Random random_{0};
  Stopwatch stopwatch_;
  u64 steps_left_ = 0;  ///< of the current group's turn
  u64 clock_ = 0;
  u64 groups_done_ = 0;
  std::vector<std::byte> spare_;
};

}  // namespace lockstep::checker

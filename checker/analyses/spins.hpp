// Waits that cannot end.
//
// How it works. Progress is a change to memory or the end of a work-item. If every resident group
// has polled memory for many steps with no progress, nothing is left that could end their waits,
// and the finding names the polling line.
//
// What it can miss: a loop that polls nothing or that keeps changing memory. Such a loop runs until
// the deadline, and is reported as a `deadline`, which may also be code that is only slow.
#pragma once

#include "checker/analyses/reporter.hpp"

namespace lockstep::checker {

/// Tells a launch that cannot end from one that is only slow.
class Spins {
 public:
  explicit Spins(const Reporter& reporter) : reporter_(reporter) {}

  void begin_launch(const Job& job);
  void on_progress() { last_progress_ = steps_; }
  void on_step(const WorkItem& item) {
    ++steps_;
    if (item.has_polled) last_polls_[item.group->slot] = {steps_, &item, item.site};
  }
  /// Whether every group has polled for long, while no memory changed and no work-item ended.
  [[nodiscard]] bool is_suspected(const std::vector<WorkGroup*>& resident) const;

  [[noreturn]] void report_spin(const std::vector<WorkGroup*>& resident) const;
  [[noreturn]] void report_deadline(const std::vector<WorkGroup*>& resident) const;

 private:
  struct Poll {
    u64 step = 0;
    const WorkItem* item = nullptr;
    u32 site = 0;
  };

  const Reporter& reporter_;
  const Job* job_ = nullptr;
  u64 steps_ = 0;
  u64 last_progress_ = 0;
  std::vector<Poll> last_polls_;  ///< by slot
};

}  // namespace lockstep::checker

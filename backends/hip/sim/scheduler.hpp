#pragma once

#include <array>
#include <functional>
#include <vector>

#include "backends/hip/sim/work_group.hpp"
#include "support/random.hpp"

namespace lockstep::sim {

/// Runs launches as an adversary would: groups start in a shuffled order, a few are resident at a
/// time, and work-items take turns in a shuffled order. Every access is checked on the way.
class Scheduler {
 public:
  static constexpr u64 resident_groups = 4;

  struct Job {
    const SimulatedModule& module;
    const Launch& launch;
    std::function<void()> work_item;  ///< calls the kernel
    std::vector<MemoryRange> buffers;
    u64 wave_width;
    u64 seed;
  };

  /// Throws a Finding at the first broken rule.
  void run(const Job& job);

 private:
  static const LockstepCalls& calls();

  void run_groups();
  void run_turn(WorkGroup& group);
  void swap_in(WorkGroup& group);
  void access(std::uintptr_t address, u64 size, unsigned kind, const void* code);
  void check_race(u64 offset, u64 size, unsigned kind, const void* code);
  void poll(const void* code);
  [[noreturn]] void report_stray(std::uintptr_t address, u64 size, unsigned kind,
                                 const void* code) const;
  [[nodiscard]] std::string who() const;

  std::array<WorkGroup, resident_groups> groups_;
  const Job* job_ = nullptr;
  Random random_{0};
  MemoryRange shared_;
  WorkGroup* group_ = nullptr;  ///< whose shared memory is in place
  WorkItem* item_ = nullptr;
  u64 idle_polls_ = 0;
};

}  // namespace lockstep::sim

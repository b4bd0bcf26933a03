#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/hip/sim/fiber.hpp"
#include "backends/hip/sim/race_detector.hpp"
#include "core/launch.hpp"

namespace lockstep::sim {

struct WorkItem {
  enum class State : u8 { runnable, at_barrier, at_wave_operation, finished };

  Fiber fiber;
  LockstepPlace place{};
  u16 index = 0;
  u16 wave = 0;
  State state = State::finished;
  LockstepSite site{};  ///< where it waits
};

/// One resident group: its work-items, their rendezvous and its copy of shared memory.
class WorkGroup {
 public:
  void start(u64 number, const Launch& launch, u64 wave_width, u64 shared_bytes, u8 poison);
  /// Unwinds every work-item, after a finding.
  void abandon();

  // These suspend the calling work-item until the rest of its group or wave arrives.
  unsigned barrier(WorkItem& item, LockstepSite site, bool vote);
  const LockstepExchange& exchange(WorkItem& item, LockstepSite site, u64 value,
                                   bool orders_memory);
  /// Lets any other work-item run first.
  void yield(WorkItem& item);

  void finish(WorkItem& item);
  /// Removes one runnable work-item, chosen by `choice`. Throws a Finding if all are stuck.
  WorkItem& take_runnable(u64 choice);

  [[nodiscard]] bool is_finished() const { return unfinished_ == 0; }
  [[nodiscard]] u64 number() const { return number_; }
  [[nodiscard]] u32 wave_epoch(const WorkItem& item) const { return waves_[item.wave].epoch; }
  RaceDetector& races() { return races_; }
  /// Its shared memory while another group's is in place.
  std::vector<std::byte>& saved_shared() { return saved_shared_; }

 private:
  struct Wave {
    LockstepExchange arriving{};
    LockstepExchange complete{};
    unsigned arrived = 0;
    u32 epoch = 0;
  };

  /// Wakes work-items [first, first + count), which must all wait at the same place.
  void release(u64 first, u64 count);
  [[noreturn]] void report_divergence() const;

  std::vector<std::unique_ptr<WorkItem>> items_;
  std::vector<WorkItem*> runnable_;
  std::vector<Wave> waves_;
  std::vector<std::byte> saved_shared_;
  RaceDetector races_;
  u64 number_ = 0;
  u64 size_ = 0;
  u64 unfinished_ = 0;
  u64 at_barrier_ = 0;
  unsigned votes_ = 0;
  unsigned final_votes_ = 0;
};

std::string site_text(LockstepSite site);

}  // namespace lockstep::sim

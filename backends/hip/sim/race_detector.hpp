#pragma once

#include <optional>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep::sim {

/// Finds data races in one group's shared memory: two work-items touch a byte with no barrier
/// between them, at least one writes, and they are not both atomic. The verdict does not depend on
/// the order in which they happened to run.
class RaceDetector {
 public:
  struct Access {
    const void* code = nullptr;
    u32 epoch = 0;       ///< barriers passed; set by the detector
    u32 wave_epoch = 0;  ///< `__syncwarp` calls passed by the work-item's wave
    u16 item = 0;
    u16 wave = 0;
    bool writes = false;
    bool is_atomic = false;
  };

  /// Starts a group.
  void reset(u64 shared_bytes);
  void pass_barrier() { ++epoch_; }
  /// Records the access, and returns an earlier one that it races with.
  std::optional<Access> record(u64 offset, u64 size, Access access);

 private:
  /// Two accesses of one kind by different work-items are enough to find a third one's race.
  struct Witnesses {
    Access latest;
    Access other;
  };
  struct Cell {
    Access write;
    Witnesses reads;
    Witnesses atomics;
  };

  static bool is_unordered(const Access& earlier, const Access& later);
  static void remember(Witnesses& witnesses, const Access& access);
  static const Access* update(Cell& cell, const Access& access);
  void track_single_bytes();

  std::vector<Cell> cells_;
  u64 bytes_ = 0;
  u64 cell_bytes_ = 4;  ///< falls to 1 at the first narrower access
  u32 epoch_ = 0;
};

}  // namespace lockstep::sim

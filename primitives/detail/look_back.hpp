// The host's side of look_back.inc.
#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

/// PATIENCE, STREAMING and POLLS_BY_LOADS.
std::string look_back_parameters(const Shape& shape, const DeviceInfo& device);

void enqueue_clear_status(Device& device, Kernel& clear_status, const Shape& shape,
                          const Buffer& status);

/// Gives each call empty status words. OpenCL cannot overlap the launch that clears them, so there
/// a call with few tiles uses a table that outlives it. Its words carry an epoch, or else the
/// kernel leaves them empty.
class StatusTables {
 public:
  struct Table {
    Buffer words;
    u32 epoch = 0;
    bool overlaps_clearing = false;  ///< for the next launch's `overlaps_previous`
    bool lasts = false;
  };

  /// Without `may_last`, it keeps no table of its own.
  StatusTables(Device& device, const Program& program, Shape shape, bool may_last = true);

  /// Gives the lasting table if it has room, and otherwise does as `enqueue_clear`.
  Table enqueue_empty(const Buffer& in_scratch, u64 tiles);
  /// Gives `in_scratch`. A lone tile reads no words, and so needs no launch.
  Table enqueue_clear(const Buffer& in_scratch, u64 tiles);

 private:
  Device& device_;
  Shape shape_;
  std::unique_ptr<Kernel> clear_;
  Allocation lasting_;
  u32 next_epoch_ = 0;
};

}  // namespace lockstep

// The host's side of look_back.inc.
#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

/// PATIENCE, STREAMING and POLLS_BY_LOADS.
std::string look_back_parameters(const Shape& shape, const DeviceInfo& device);

void enqueue_clear_status(Device& device, Kernel& clear_status, const Shape& shape,
                          const Buffer& status);

/// Gives each call empty status words. OpenCL cannot overlap the launch that clears them, so there
/// a call with few tiles uses a table that outlives it, and whose words carry an epoch.
class StatusTables {
 public:
  struct Table {
    Buffer words;
    u32 epoch = 0;
    bool overlaps_clearing = false;  ///< for the next launch's `overlaps_previous`
  };

  /// Words that count claims, as a scan's do in place, have no room for an epoch.
  StatusTables(Device& device, const Program& program, Shape shape, bool has_claims = false);

  /// Gives `in_scratch`, or the lasting table. A lone tile reads no words, and so needs no launch.
  Table enqueue_empty(const Buffer& in_scratch, u64 tiles);

 private:
  Device& device_;
  Shape shape_;
  std::unique_ptr<Kernel> clear_;
  Allocation lasting_;
  u32 next_epoch_ = 0;
};

}  // namespace lockstep

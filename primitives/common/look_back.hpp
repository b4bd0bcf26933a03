// The host's side of look_back.inc.
#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

/// PATIENCE, STREAMING and POLLS_BY_LOADS.
std::string look_back_parameters(const Shape& shape, const DeviceInfo& device);

void enqueue_clear_status(Device& device, Kernel& clear_status, const Shape& shape,
                          const Buffer& status);

/// Gives each call empty status words. OpenCL cannot overlap the launch that clears them, so there
/// a call with few tiles uses a table that outlives it.
class StatusTables {
 public:
  /// How a lasting table is made empty again. Words that count claims have no room for an epoch.
  enum class Reuse : u8 { never, by_epoch, by_turns };
  struct Table {
    Buffer words;
    u32 epoch = 0;
    bool overlaps_clearing = false;  ///< for the next launch's `overlaps_previous`
    /// By turns: the words of the call before, which this call's kernel must empty.
    std::optional<Buffer> stale = {};
  };

  StatusTables(Device& device, const Program& program, Shape shape, Reuse reuse = Reuse::by_epoch);

  /// Gives a lasting table if that has room, and otherwise does as `enqueue_clear`.
  Table enqueue_empty(const Buffer& in_scratch, u64 tiles);
  /// Gives `in_scratch`. A lone tile reads no words, and so needs no launch.
  Table enqueue_clear(const Buffer& in_scratch, u64 tiles);

 private:
  Device& device_;
  Shape shape_;
  Reuse reuse_;
  std::unique_ptr<Kernel> clear_;
  Allocation lasting_;
  u32 next_epoch_ = 0;
  u64 words_in_use_ = 0;  ///< by turns
};

}  // namespace lockstep

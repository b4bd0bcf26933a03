#pragma once

#include <vector>

#include "checker/engine/fiber.hpp"
#include "core/element_type.hpp"

namespace lockstep::checker {

class Scheduler;
class WorkGroup;

/// A lane's part in a wave operation.
struct Offer {
  u64 bits = 0;
  u64 operand = 0;
  u64 mask_or_fallback = 0;
  Taint taint = 0;
};

/// An atomic that was issued and has not taken effect.
struct DelayedAtomic {
  u64 address = 0;  ///< 0 if there is none
  u64 operand = 0;
  u32 site = 0;
  bool is_overtaken = false;
};

struct WorkItem : Lane {
  enum class State : u8 { runnable, at_barrier, at_wave_operation, finished };

  Scheduler* scheduler = nullptr;
  WorkGroup* group = nullptr;
  const Site* sites = nullptr;
  u16 index = 0;
  u16 wave = 0;
  State state = State::finished;
  bool has_polled = false;  ///< since it was last resumed
  u32 site = 0;             ///< where it last gave way
  u32 trips_left = 0;       ///< until it must give way
  /// How far it has come: each call and each trip of a loop that it is in, outermost first. Of two
  /// lanes, the one whose path sorts first is behind.
  std::vector<u64> path;
  u32 path_base = 0;  ///< where the current function's part starts
  Offer offer;
  u64 answer = 0;
  u64 last_polled = 0;
  DelayedAtomic delayed;
  Fiber fiber;
  std::vector<u64> printed;  ///< the arguments so far of a `printf`
};

}  // namespace lockstep::checker

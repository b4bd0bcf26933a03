// From the device's time stamps to the time of the work.
#pragma once

#include <algorithm>

#include "core/element_type.hpp"

namespace lockstep::opencl {

struct CommandTimes {
  u64 start;
  u64 end;
};

inline double nanoseconds_between(u64 from, u64 to) {
  return static_cast<double>(static_cast<i64>(to - from));
}

inline double span_ns(CommandTimes first, CommandTimes last) {
  return nanoseconds_between(first.start, last.end);
}

/// Of work that has no events of its own, between two empty kernels. The kernel before those shows
/// what a bracket with nothing in it takes, and that is left out.
inline double bracketed_ns(CommandTimes earlier, CommandTimes opening, CommandTimes closing) {
  const double inside = nanoseconds_between(opening.end, closing.start);
  const double empty = nanoseconds_between(earlier.end, opening.start);
  // A host may stall in the empty bracket, and that must not count for the work.
  return inside - std::min(std::max(empty, 0.0), inside / 2);
}

}  // namespace lockstep::opencl

// The host's side of runs.inc.
#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

/// How `n` items are dealt to work-items.
struct Runs {
  static constexpr u64 longest = 1 << 16;

  Runs(const DeviceInfo& device, const Shape& shape, u64 n) {
    // Several runs for each core even out their finish, and a short one keeps float sums accurate.
    const u64 wanted = std::min(longest, ceil_div(n, 4 * device.compute_units * shape.wg.x));
    length = shape.items * std::max<u64>(1, ceil_div(wanted, shape.items));
    count = ceil_div(n, length);
    groups = ceil_div(count, shape.wg.x);
  }

  /// At least `count + 1`, and never less for a larger `n`, so that scratch serves smaller sizes.
  static u64 most_totals(const DeviceInfo& device, const Shape& shape, u64 n) {
    return std::max(std::min(n, 4 * device.compute_units * shape.wg.x), ceil_div(n, longest)) + 1;
  }

  /// Along a lane, across the lanes and the tail, and over the runs.
  [[nodiscard]] u64 addition_depth(const Shape& shape) const {
    return length / shape.items + 2 * shape.items + count;
  }

  u64 length;
  u64 count;
  u64 groups;
};

}  // namespace lockstep

// The host's side of radix_tile.inc.
#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

inline constexpr u64 radix_digits = 256;

/// The size of its Cursors, which have masks too unless HAS_WAVE_MATCH.
inline u64 cursors_bytes(const Shape& shape, const DeviceInfo& device) {
  const bool has_ballots = device.language == Language::hip || device.nvidia_capability() >= 70;
  const bool votes_by_wave =
      shape.path == Path::native && has_ballots && shape.wg.x % device.wave_width == 0;
  const u64 rows = votes_by_wave ? shape.wg.x / device.wave_width : 2 * ceil_div(shape.wg.x, 32);
  return (rows * radix_digits + 1) * sizeof(u32);
}

}  // namespace lockstep

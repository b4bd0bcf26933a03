#pragma once

#include "core/device_info.hpp"

namespace lockstep {

/// A usual GPU's limits on a group, for plans that are made but never run. It has no features.
inline DeviceInfo made_up_gpu() {
  DeviceInfo info;
  info.kind = DeviceKind::gpu;
  info.wave_width = 32;
  info.max_group_size = 1024;
  info.max_group_extent = {1024, 1024, 64};
  info.local_bytes = 48 << 10;
  return info;
}

}  // namespace lockstep

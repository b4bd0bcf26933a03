// The host's side of look_back.inc.
#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

/// PATIENCE, STREAMING and POLLS_BY_LOADS.
inline std::string look_back_parameters(const Shape& shape, const DeviceInfo& device) {
  // Polls before a look-back gives up on a tile. A GPU's resident groups answer within a few, and
  // on a host the awaited group has often not started.
  const u64 patience = device.kind == DeviceKind::gpu ? 1024 : 3;
  return "#define PATIENCE " + std::to_string(patience) + "\n#define STREAMING " +
         (shape.algo == "single_pass" ? "1" : "0") + "\n#define POLLS_BY_LOADS " +
         (shape.polls_by_loads ? "1\n" : "0\n");
}

inline void enqueue_clear_status(Device& device, Kernel& clear_status, const Shape& shape,
                                 const Buffer& status) {
  const u64 groups = std::min({ceil_div(status.count, shape.wg.x), device.info().compute_units,
                               device.max_groups(shape.wg.x)});
  device.launch(clear_status, {{groups}, shape.wg},
                {KernelArg::base_of(status), status.offset, status.count});
}

}  // namespace lockstep

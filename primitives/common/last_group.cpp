#include "primitives/common/last_group.hpp"

#include "core/errors.hpp"

namespace lockstep {

void require_group_order(const DeviceInfo& device, std::string_view purpose) {
  if (device.orders_groups) return;
  throw Unsupported("group_order",
                    std::string(purpose) +
                        " orders groups with fences, which this device takes for races; "
                        "opencl:sim32 checks it");
}

}  // namespace lockstep

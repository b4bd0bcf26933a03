// The host's side of last_group.inc.
#pragma once

#include <string_view>

#include "core/device.hpp"

namespace lockstep {

/// Throws Unsupported on a device that cannot check an order between groups.
void require_group_order(const DeviceInfo& device, std::string_view purpose);

}  // namespace lockstep

// What a driver really does, as opposed to what it claims.
#pragma once

#include "backends/opencl/opencl_api.hpp"
#include "core/device.hpp"

namespace lockstep::opencl {

/// The device without the features that fail their probes, and with known faults worked around.
/// The probes run once for each build of a driver. LOCKSTEP_TRUST_DRIVER=1 leaves them out.
DeviceInfo checked_description(cl_device_id device, bool use_cache);

/// The variables that change a driver's code, as they are now. Its own cache may overlook them.
std::string driver_settings();

}  // namespace lockstep::opencl

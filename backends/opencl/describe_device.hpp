#pragma once

#include "backends/opencl/opencl_api.hpp"
#include "core/device_info.hpp"

namespace lockstep::opencl {

DeviceInfo describe_device(cl_device_id device);

/// The -cl-std option that unlocks the device's work-group and sub-group functions, if any.
std::string language_option(cl_device_id device);

}  // namespace lockstep::opencl

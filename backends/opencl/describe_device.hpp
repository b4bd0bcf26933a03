#pragma once

#include <functional>

#include "backends/opencl/opencl_api.hpp"
#include "core/device_info.hpp"

namespace lockstep::opencl {

/// `clGetDeviceInfo` for one device.
using DeviceQuery = std::function<cl_int(cl_device_info, size_t, void*, size_t*)>;

/// What the driver claims of a device. driver_checks.hpp finds out how much of it holds.
DeviceInfo describe_device(cl_device_id device);
DeviceInfo describe_device(const DeviceQuery& properties, const std::string& platform);

/// The -cl-std option that unlocks the device's work-group and sub-group functions, if any.
std::string language_option(cl_device_id device);

}  // namespace lockstep::opencl

#pragma once

#include "backends/opencl/opencl_api.hpp"
#include "core/device.hpp"

namespace lockstep::opencl {

/// A Device with a context and a queue of its own.
std::unique_ptr<Device> open_opencl_device(cl_device_id device, const DeviceInfo& info,
                                           const DeviceOptions& options);

/// A Device on an in-order queue. Timing needs the queue to have profiling on.
std::unique_ptr<Device> make_opencl_device(Owned<cl_command_queue> queue, const DeviceInfo& info,
                                           const DeviceOptions& options);

}  // namespace lockstep::opencl

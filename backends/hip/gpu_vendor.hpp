// The few host-side facts and calls that AMD and NVIDIA do not share.
#pragma once

#include <string>

#include "backends/hip/hip_api.hpp"
#include "core/device_info.hpp"
#include "core/launch.hpp"

namespace lockstep::hip {

/// Fills in the vendor, platform and architecture.
void describe_vendor(int device, DeviceInfo& info);
/// What to do when the runtime finds no device.
std::string no_device_remedy();
/// For events that only take the time.
unsigned timing_event_flags();
hipError_t launch_kernel(hipFunction_t function, const Launch& shape, hipStream_t stream,
                         void** arguments, const DeviceInfo& device);

inline hipError_t launch_in_order(hipFunction_t function, const Launch& shape, hipStream_t stream,
                                  void** arguments) {
  const auto narrow = [](u64 size) { return static_cast<unsigned>(size); };
  return hipModuleLaunchKernel(function, narrow(shape.groups.x), narrow(shape.groups.y),
                               narrow(shape.groups.z), narrow(shape.group_size.x),
                               narrow(shape.group_size.y), narrow(shape.group_size.z),
                               narrow(shape.dynamic_shared_bytes), stream, arguments, nullptr);
}

}  // namespace lockstep::hip

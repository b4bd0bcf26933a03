#include "backends/hip/gpu_vendor.hpp"

namespace lockstep::hip {

void describe_vendor(int device, DeviceInfo& info) {
  // This struct's layout changes between releases, so the call is linked, never looked up by name.
  hipDeviceProp_t properties{};
  LOCKSTEP_HIP(hipGetDeviceProperties, &properties, device);
  info.vendor = "amd";
  info.platform = "HIP on ROCm";
  info.architecture = properties.gcnArchName;
}

std::string no_device_remedy() {
  return "it needs an AMD GPU, the amdgpu driver, and access to /dev/kfd (the render group)";
}

// By default AMD's events write the cache back, and that would be timed.
unsigned timing_event_flags() {
#ifdef hipEventDisableSystemFence
  return hipEventDisableSystemFence;
#else
  return hipEventReleaseToDevice;
#endif
}

hipError_t launch_kernel(hipFunction_t function, const Launch& shape, hipStream_t stream,
                         void** arguments, const DeviceInfo& /*device*/) {
  return launch_in_order(function, shape, stream, arguments);
}

}  // namespace lockstep::hip

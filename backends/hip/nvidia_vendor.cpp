#include "backends/hip/gpu_vendor.hpp"

namespace lockstep::hip {

void describe_vendor(int device, DeviceInfo& info) {
  int major = 0;
  int minor = 0;
  LOCKSTEP_HIP(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  LOCKSTEP_HIP(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  info.vendor = "nvidia";
  info.platform = "HIP on CUDA";
  info.architecture = "sm_" + std::to_string(major * 10 + minor);
}

std::string no_device_remedy() {
  return "it needs an NVIDIA GPU with a loaded driver; see nvidia-smi and CUDA_VISIBLE_DEVICES";
}

unsigned timing_event_flags() { return CU_EVENT_DEFAULT; }

hipError_t launch_kernel(hipFunction_t function, const Launch& shape, hipStream_t stream,
                         void** arguments, const DeviceInfo& device) {
  if (!shape.overlaps_previous || device.nvidia_capability() < 90) {
    return launch_in_order(function, shape, stream, arguments);
  }
  CUlaunchAttribute overlap{};
  overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const auto narrow = [](u64 size) { return static_cast<unsigned>(size); };
  const CUlaunchConfig config{narrow(shape.groups.x),
                              narrow(shape.groups.y),
                              narrow(shape.groups.z),
                              narrow(shape.group_size.x),
                              narrow(shape.group_size.y),
                              narrow(shape.group_size.z),
                              narrow(shape.dynamic_shared_bytes),
                              stream,
                              &overlap,
                              1};
  return cuLaunchKernelEx(&config, function, arguments, nullptr);
}

}  // namespace lockstep::hip

// Finds and describes the GPUs of one vendor. Built once for AMD and once for NVIDIA.

#include <fmt/format.h>

#include "backends/hip/gpu_device.hpp"
#include "backends/hip/gpu_vendor.hpp"
#include "core/backend.hpp"
#include "support/text.hpp"

namespace lockstep::hip {
namespace {

DeviceInfo describe(int device) {
  const auto attribute = [&](hipDeviceAttribute_t which) {
    int value = 0;
    LOCKSTEP_HIP(hipDeviceGetAttribute, &value, which, device);
    return static_cast<u64>(value);
  };
  DeviceInfo info;
  describe_vendor(device, info);

  constexpr int text_bytes = 256;
  std::array<char, text_bytes + 1> text{};
  LOCKSTEP_HIP(hipDeviceGetName, text.data(), text_bytes, device);
  info.name = text[0] != '\0' ? text.data() : info.architecture;
  LOCKSTEP_HIP(hipDeviceGetPCIBusId, text.data(), text_bytes, device);
  info.pci = lower_case(text.data());
  int version = 0;
  LOCKSTEP_HIP(hipDriverGetVersion, &version);
  info.driver = std::to_string(version);
  size_t memory = 0;
  LOCKSTEP_HIP(hipDeviceTotalMem, &memory, device);
  info.memory_bytes = info.max_buffer_bytes = memory;

  info.language = Language::hip;
  info.kind = DeviceKind::gpu;
  info.compute_units = attribute(hipDeviceAttributeMultiprocessorCount);
  info.wave_width = attribute(hipDeviceAttributeWarpSize);
  info.max_group_size = attribute(hipDeviceAttributeMaxThreadsPerBlock);
  info.max_group_extent = {attribute(hipDeviceAttributeMaxBlockDimX),
                           attribute(hipDeviceAttributeMaxBlockDimY),
                           attribute(hipDeviceAttributeMaxBlockDimZ)};
  info.local_bytes = attribute(hipDeviceAttributeMaxSharedMemoryPerBlock);
  info.features = {feature::fp16, feature::fp64, feature::subgroups, feature::atomics64};
  return info;
}

class GpuBackend : public Backend {
 public:
  std::vector<DeviceInfo> list() override {
    int count = 0;
    hipError_t status = hipInit(0);
    if (status == hipSuccess) status = hipGetDeviceCount(&count);
    if (status != hipSuccess || count == 0) {
      throw MissingDevice(fmt::format(
          "the runtime reports {}; {}",
          hipGetErrorName(status == hipSuccess ? hipErrorNoDevice : status), no_device_remedy()));
    }
    std::vector<DeviceInfo> devices;
    devices.reserve(static_cast<size_t>(count));
    for (int device = 0; device < count; ++device) devices.push_back(describe(device));
    return devices;
  }

  std::unique_ptr<Device> open(size_t index, const DeviceOptions& options) override {
    return make_gpu_device(static_cast<int>(index), list().at(index), options, std::nullopt);
  }

  /// The stream belongs to the calling thread's current device.
  std::unique_ptr<Device> wrap(void* native_queue, const DeviceOptions& options) override {
    int device = 0;
    LOCKSTEP_HIP(hipGetDevice, &device);
    return make_gpu_device(device, describe(device), options,
                           static_cast<hipStream_t>(native_queue));
  }
};

}  // namespace
}  // namespace lockstep::hip

lockstep::Backend* lockstep_backend() {
  static lockstep::hip::GpuBackend backend;
  return &backend;
}

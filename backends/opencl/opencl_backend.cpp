// Finds the devices behind the ICD loader.

#include <dlfcn.h>

#include <algorithm>
#include <mutex>

#include "backends/opencl/driver_checks.hpp"
#include "backends/opencl/opencl_device.hpp"
#include "core/backend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lockstep::opencl {
namespace {

/// The loader drops a driver that fails to load without a word, so try each one and ask why.
std::string why_no_device() {
  const std::string chosen = environment("OCL_ICD_VENDORS");
  const fs::path folder = chosen.empty() ? "/etc/OpenCL/vendors" : chosen;
  std::vector<std::string> reasons;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".icd") continue;
    const std::string library(trim(read_file(entry.path())));
    reasons.push_back(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr
                          ? library + " loads but has no device"
                          : fmt::format("{} does not load: {}", library, dlerror()));
  }
  if (reasons.empty()) reasons.push_back("no driver is registered in " + folder.string());
  if (dlopen("libnvidia-opencl.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr) {
    reasons.push_back("to register NVIDIA's driver, write libnvidia-opencl.so.1 into " +
                      (folder / "nvidia.icd").string());
  }
  return join(reasons, "; ") + "; install pocl-opencl-icd or your GPU's OpenCL driver";
}

/// GPUs first, otherwise in the loader's order.
std::vector<cl_device_id> find_devices() {
  // While PoCL starts up in one thread, it tells another that it has no device.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check("clGetPlatformIDs", status);
  std::vector<cl_platform_id> platforms(status == CL_SUCCESS ? count : 0);
  if (!platforms.empty()) LOCKSTEP_CL(clGetPlatformIDs, count, platforms.data(), nullptr);

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    const cl_int found = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (found == CL_DEVICE_NOT_FOUND) continue;
    check("clGetDeviceIDs", found);
    devices.resize(devices.size() + count);
    LOCKSTEP_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count,
                devices.data() + devices.size() - count, nullptr);
  }
  if (devices.empty()) throw MissingDevice(why_no_device());
  std::stable_partition(devices.begin(), devices.end(), [](cl_device_id device) {
    return (query<cl_device_type>(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_TYPE}) &
            CL_DEVICE_TYPE_GPU) != 0;
  });
  return devices;
}

class OpenClBackend : public Backend {
 public:
  std::vector<DeviceInfo> list() override {
    std::vector<DeviceInfo> infos;
    for (cl_device_id device : find_devices()) infos.push_back(checked_description(device, true));
    return infos;
  }

  std::unique_ptr<Device> open(size_t index, const DeviceOptions& options) override {
    cl_device_id device = find_devices().at(index);
    // Listing has probed it already, and each of a run's workers should not do so again.
    return open_opencl_device(device, checked_description(device, true), options);
  }

  std::unique_ptr<Device> wrap(void* native_queue, const DeviceOptions& options) override {
    auto* queue = static_cast<cl_command_queue>(native_queue);
    LOCKSTEP_CL(clRetainCommandQueue, queue);
    Owned<cl_command_queue> owned(queue);
    auto* device =
        query<cl_device_id>(clGetCommandQueueInfo, queue, cl_command_queue_info{CL_QUEUE_DEVICE});
    return make_opencl_device(std::move(owned), checked_description(device, options.use_cache),
                              options);
  }
};

}  // namespace
}  // namespace lockstep::opencl

lockstep::Backend* lockstep_backend() {
  static lockstep::opencl::OpenClBackend backend;
  return &backend;
}

#include "core/native.hpp"

#include "core/backend.hpp"

namespace lockstep {

std::unique_ptr<Device> wrap_opencl(void* queue, const DeviceOptions& options) {
  if (queue == nullptr) throw UsageError("the OpenCL queue is null");
  return load_backend("opencl").wrap(queue, options);
}

std::unique_ptr<Device> wrap_hip(void* stream, const DeviceOptions& options) {
  std::string reasons;
  for (const std::string vendor : {"amd", "nvidia"}) {
    try {
      Backend& backend = load_backend(vendor);
      backend.list();
      return backend.wrap(stream, options);
    } catch (const MissingDevice& absence) {
      reasons += "; " + vendor + ": " + absence.what();
    }
  }
  throw MissingDevice("no HIP device" + reasons);
}

}  // namespace lockstep

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"

namespace lockstep {

/// A family of devices. Each lives in a module of its own, loaded on demand, so that the program
/// starts on a machine that lacks a vendor's runtime.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Never empty: a backend with no device throws MissingDevice, with the reason and the remedy.
  virtual std::vector<DeviceInfo> list() = 0;
  /// Opens entry `index` of `list()` with a queue of its own.
  virtual std::unique_ptr<Device> open(size_t index, const DeviceOptions& options) = 0;
  /// Wraps the caller's in-order `cl_command_queue` or stream, which must outlive the Device.
  virtual std::unique_ptr<Device> wrap(void* /*native_queue*/, const DeviceOptions& /*options*/) {
    throw UsageError("this backend has no native queue to wrap");
  }
};

/// `name` is "cpu", "opencl", "amd", "nvidia" or "sim". Throws MissingDevice if its module was
/// not built or cannot be loaded.
Backend& load_backend(const std::string& name);

/// Something else that such a module exports, with the same errors.
void* load_from_backend(const std::string& name, const char* symbol);

std::filesystem::path library_file();
/// The folder that holds the backend modules and the stock plug-ins.
std::filesystem::path module_directory();
/// Why the build gave up a module such as "amd" or "peer-cub", or an empty string.
std::string why_left_out(const std::string& module);

}  // namespace lockstep

/// What each backend module exports.
extern "C" __attribute__((visibility("default"))) lockstep::Backend* lockstep_backend();

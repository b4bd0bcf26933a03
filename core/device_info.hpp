#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep {

enum class Language : u8 { none, opencl, hip };

/// `checker` is Lockstep's own or Oclgrind: it sees exact bounds, and its times mean nothing.
enum class DeviceKind : u8 { gpu, cpu, checker };

/// Names of optional features. A skip for a missing one carries the name.
namespace feature {
inline constexpr const char* fp16 = "fp16";
inline constexpr const char* fp64 = "fp64";
inline constexpr const char* subgroups = "subgroups";  ///< waves whose lanes can exchange values
inline constexpr const char* builtin = "builtin";      ///< OpenCL's work_group_reduce_*
inline constexpr const char* atomics64 = "atomics64";
}  // namespace feature

struct DeviceInfo {
  std::string name;
  std::string platform;
  std::string vendor;        ///< "nvidia", "amd", "intel" or "other"
  std::string architecture;  ///< such as "sm_90" or "gfx90a", where known
  std::string pci;  ///< "domain:bus:device.function", without the domain if the driver gives none
  std::string driver;
  Language language = Language::none;  ///< `none` runs the reference instead of kernels
  DeviceKind kind = DeviceKind::cpu;
  u64 compute_units = 1;
  u64 wave_width = 32;  ///< of the hardware, or of the portable path's emulated waves
  u64 max_group_size = 0;
  std::array<u64, 3> max_group_extent{};
  u64 local_bytes = 0;
  u64 memory_bytes = 0;
  u64 max_buffer_bytes = 0;
  u64 view_alignment = 1;  ///< bytes; a kernel that takes no offset needs its buffers aligned so
  std::vector<std::string> features;
  std::vector<ElementType> flushes_denormals;
  /// Features that the driver claims and gets wrong, each with what its probe saw.
  std::map<std::string, std::string> turned_off = {};
  /// Other faults that the probes found, each as a sentence that says what is done about it.
  std::vector<std::string> driver_faults = {};
  /// The environment variables that were set to work around those faults, with their values.
  std::map<std::string, std::string> workarounds = {};
  /// A fence and an atomic can order one group's accesses before another group's.
  bool orders_groups = true;
  /// Its compiler has the installed headers of HIP and CUDA. Run-time compilers do not.
  bool has_runtime_headers = false;
  /// The build option without which it would check optimised code, or an empty string.
  std::string as_written_option = {};

  [[nodiscard]] bool has(std::string_view feature_name) const;
  /// Such as 90 for sm_90, and 0 for other vendors.
  [[nodiscard]] int nvidia_capability() const;
  /// Throws Unsupported if the feature is missing. `purpose` says what needs it.
  void require(const std::string& feature_name, const std::string& purpose) const;
  /// Throws Unsupported unless kernels can compute in `type`.
  void require_arithmetic(ElementType type) const;
  /// What was turned off or worked around, as sentences for the user.
  [[nodiscard]] std::vector<std::string> remarks() const;
};

std::string name_of(DeviceKind kind);

}  // namespace lockstep

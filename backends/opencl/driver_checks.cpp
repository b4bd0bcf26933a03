#include "backends/opencl/driver_checks.hpp"

#include <cstdlib>
#include <mutex>

#include "backends/opencl/describe_device.hpp"
#include "backends/opencl/feature_probes.hpp"
#include "backends/opencl/opencl_device.hpp"
#include "core/kernel_cache.hpp"
#include "support/text.hpp"

namespace lockstep::opencl {
namespace {

/// To save memory, PoCL 7 computes a value again after a barrier. It does so for loads too, though
/// the memory may have changed since. Only this variable turns that off.
constexpr const char* pocl_recomputes = "POCL_PREGION_VALUE_REMAT";
/// Up to this size of group, PoCL before 7 copies a kernel's code for each work-item.
constexpr const char* pocl_copies = "POCL_FULL_REPLICATION_THRESHOLD";

bool is_pocl(const DeviceInfo& device) { return device.platform == "Portable Computing Language"; }

void work_around(DeviceInfo& info, const char* variable) {
  info.workarounds[variable] = "0";
  setenv(variable, "0", 1);
}

/// The fault is a crash, which would take the caller's process with it, so it goes by the version.
void avoid_replication(DeviceInfo& info) {
  if (!is_pocl(info) || !info.driver.starts_with("6.") || !environment(pocl_copies).empty()) return;
  work_around(info, pocl_copies);
  info.driver_faults.push_back(
      fmt::format("worked around a fault of its compiler with {}=0: some builds of it make kernels "
                  "that crash in groups of 1 or 2",
                  pocl_copies));
}

/// Gives a probe's verdict from the cache, or else runs it on a queue of its own.
class Prober {
 public:
  Prober(cl_device_id device, const DeviceInfo& claimed, bool use_cache)
      : device_(device),
        claimed_(claimed),
        options_{.build_options = {}, .use_cache = use_cache},
        cache_(claimed, options_),
        source_(prepare_source({"", {"probes"}}, claimed)) {}

  std::string fault(const std::string& name,
                    const std::function<std::string(Device&)>& probe) const {
    try {
      return cache_.load_or_build(cache_.key(source_, name + driver_settings()), [&] {
        return probe(*open_opencl_device(device_, claimed_, options_));
      });
    } catch (const Error& error) {
      // Not cached, since the cause may be a full disk or a busy device.
      return "its probe did not run: " + first_line(error.what());
    }
  }

 private:
  cl_device_id device_;
  DeviceInfo claimed_;
  DeviceOptions options_;
  KernelCache cache_;
  CompilerInput source_;
};

void check_barriers(const Prober& prober, DeviceInfo& info) {
  const std::string fault = prober.fault("barriers", fault_across_barriers);
  if (fault.empty()) return;
  const bool may_help = is_pocl(info) && environment(pocl_recomputes).empty();
  if (may_help) work_around(info, pocl_recomputes);
  const bool is_cured = may_help && prober.fault("barriers", fault_across_barriers).empty();
  info.driver_faults.push_back(
      is_cured ? fmt::format("worked around a fault of its compiler with {}=0: {}", pocl_recomputes,
                             fault)
               : "kernels with barriers may be wrong: " + fault);
}

}  // namespace

std::string driver_settings() {
  return " " + environment(pocl_recomputes) + " " + environment(pocl_copies) + " " +
         environment("POCL_WORK_GROUP_METHOD");
}

DeviceInfo checked_description(cl_device_id device, bool use_cache) {
  static std::mutex mutex;
  static std::map<cl_device_id, DeviceInfo> checked;
  const std::lock_guard lock(mutex);
  if (const auto known = checked.find(device); known != checked.end()) return known->second;
  DeviceInfo info = describe_device(device);
  if (info.kind == DeviceKind::checker || environment("LOCKSTEP_TRUST_DRIVER") == "1") return info;

  avoid_replication(info);
  const Prober prober(device, info, use_cache);
  check_barriers(prober, info);
  for (const std::string& name : info.features) {
    const std::string fault =
        prober.fault(name, [&](Device& tried) { return fault_in_feature(tried, name); });
    if (!fault.empty()) info.turned_off[name] = fault;
  }
  std::erase_if(info.features,
                [&](const std::string& name) { return info.turned_off.contains(name); });
  if (!info.has(feature::subgroups)) info.wave_width = DeviceInfo().wave_width;
  return checked[device] = info;
}

}  // namespace lockstep::opencl

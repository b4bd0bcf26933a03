// Decides, before any worker sees a case, whether it runs on a device.
#pragma once

#include "reports/report.hpp"
#include "runner/workers/device_list.hpp"

namespace lockstep {

/// A device, and how the sweep uses it.
struct Target {
  DeviceEntry device;
  /// A checker that joined unasked, for users' kernels only.
  bool is_race_check = false;
};

struct Admission {
  enum class Kind : u8 { runs, is_answered, is_left_out };

  Kind kind = Kind::runs;
  Status status = Status::skip;  ///< of one that is answered at once
  std::string reason = {};
  u64 bytes = 0;  ///< of one that runs
};

/// Why these buffers, scratch among them, do not fit the device and the host, or an empty string.
std::string memory_shortfall(const std::vector<BufferSpec>& buffers, const DeviceInfo& device);

/// Throws a UsageError if a size that the user asked for does not fit in memory.
Admission admit(const Case& subject, const Target& target,
                const std::vector<ProviderInfo>& providers, bool is_users_size);

}  // namespace lockstep

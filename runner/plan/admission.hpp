// Decides, before any worker sees a case, whether it runs on a device.
#pragma once

#include "reports/report.hpp"
#include "runner/workers/device_list.hpp"

namespace lockstep {

/// A device, and how the sweep uses it.
struct Target {
  /// A checker that was not named takes only users' kernels. It gives a second opinion beside a
  /// driver, or stands in where there is none.
  enum class Role : u8 { whole, second_opinion, stand_in };

  DeviceEntry device;
  Role role = Role::whole;
};

inline constexpr const char* size_limit = "size_limit";

/// Who chose a case's size. The more it was the user, the harder it is insisted on.
enum class SizeOrigin : u8 { profile, contract, command_line };

struct Admission {
  enum class Kind : u8 { runs, is_answered, is_left_out };

  Kind kind = Kind::runs;
  /// Of one that is answered at once: the limit that it meets, or nothing if it is out of scope.
  std::string limit = {};
  std::string reason = {};
  u64 bytes = 0;  ///< of one that runs

  /// Makes the result that of a case which is answered at once.
  void answer(CaseResult& result) const;
};

/// Why these buffers, scratch among them, do not fit the device and the host, or an empty string.
std::string memory_shortfall(const std::vector<BufferSpec>& buffers, const DeviceInfo& device);

/// Throws a UsageError if a size that the user asked for does not fit in memory.
Admission admit(const Case& subject, const Target& target,
                const std::vector<ProviderInfo>& providers, SizeOrigin origin);

}  // namespace lockstep

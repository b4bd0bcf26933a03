#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "checker/engine/module.hpp"
#include "core/launch.hpp"

namespace lockstep::checker {

/// Global memory that a launch may use.
struct Region {
  u64 begin = 0;
  u64 bytes = 0;
  std::string name = {};
  bool is_read_only = false;
  u64 shift = 0;  ///< from its addresses to its bytes, where the host must not reach them
  u8* is_written = nullptr;  ///< for each byte, where that is known

  [[nodiscard]] bool holds(u64 address, u64 size) const {
    return address - begin < bytes && size <= bytes - (address - begin);
  }
};

struct Argument {
  const void* bytes = nullptr;  ///< the parameter's value, unless it is a `local` pointer
  /// The position in Job::buffers of what a pointer may reach, if that is known.
  std::optional<size_t> buffer = {};
  u64 local_bytes = 0;
};

/// Why an address is no memory of the device's.
struct LostAddress {
  std::string where;
  std::string remedy;
};

/// One launch.
struct Job {
  static constexpr u64 usual_resident_groups = 4;
  static constexpr u64 most_shared_bytes = 64 << 10;

  const Module& module;
  const KernelEntry& kernel;
  Launch shape;
  std::vector<Argument> arguments = {};
  std::vector<Region> buffers = {};
  u64 seed = 0;
  double seconds = 0;  ///< that it may take, or 0 for no limit
  u64 resident_groups = usual_resident_groups;

  // For a launch by a whole program.

  bool is_silent = false;  ///< `printf` prints nothing
  std::function<std::string()> launched_at = {};
  std::function<std::optional<LostAddress>(u64 address, u64 bytes)> explain_address = {};
  /// Called often. It may throw, to end the launch.
  std::function<void(u64 groups_done)> on_progress = {};
};

}  // namespace lockstep::checker

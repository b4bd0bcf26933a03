#pragma once

#include <string>
#include <vector>

namespace lockstep::hip {

/// The compiler's whole command line for an architecture such as "gfx90a" or "sm_90". Throws
/// MissingDevice, with the remedy, for a GPU that is too old for NVRTC.
std::vector<std::string> compiler_options(const std::string& architecture,
                                          std::vector<std::string> extra);

struct GpuCode {
  std::string binary;
  std::string listing;  ///< its assembly, where a source has aliases and the compiler gives one
};

/// Compiles with hipRTC or NVRTC, which needs no GPU. Throws a BuildError that holds the log.
GpuCode compile_at_run_time(const std::string& source, const std::vector<std::string>& options);

}  // namespace lockstep::hip

#pragma once

#include <string>
#include <vector>

namespace lockstep::checker {

/// A user's options for hipcc, nvcc or an OpenCL driver, as clang and the linker take them.
struct Options {
  explicit Options(const std::vector<std::string>& words);

  std::vector<std::string> for_headers;  ///< which may change how HIP's headers read
  std::vector<std::string> for_source;
  std::vector<std::string> for_linker;
};

}  // namespace lockstep::checker

#pragma once

#include <string>
#include <vector>

namespace lockstep {

/// A right kernel, and the device and axes on which tests run it.
struct Original {
  std::string source;
  std::string description;  ///< empty for a kernel of one launch
  std::string arguments;
};

/// A wrong kernel: an original with a small edit.
struct PlantedFault {
  std::string name;
  const Original* original;
  std::vector<std::pair<std::string, std::string>> edits;
  std::string detector;
  std::string arguments = {};  ///< in place of the original's

  /// PoCL shows only wrong results, crashes and stray writes.
  [[nodiscard]] bool needs_oclgrind() const {
    return original->source.ends_with(".cl") && detector != "mismatch" && detector != "crash" &&
           !name.starts_with("opencl_large_write") && !name.starts_with("opencl_write_");
  }
};

const std::vector<PlantedFault>& planted_faults();

}  // namespace lockstep

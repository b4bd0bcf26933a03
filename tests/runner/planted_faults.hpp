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
};

const std::vector<PlantedFault>& planted_faults();

}  // namespace lockstep

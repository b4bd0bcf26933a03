#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep {

/// What to compile. `#include "lockstep/NAME"` reaches the built-in kernel files.
struct ProgramSource {
  std::string parameters;  ///< typedefs and macros, placed after the prelude
  /// A name with no extension is a built-in file in the device's language. Otherwise a path.
  std::vector<std::string> files;
  std::vector<std::filesystem::path> include_paths = {};
  std::string options = {};  ///< split at blanks
  u64 group_size = 0;        ///< work-items in every launch of this program, or 0 if that varies
  /// A device that checks accesses gets it unoptimised, since an optimiser adds and removes some.
  bool is_checked_as_written = false;
  /// Headers to read as empty. `*` and `?` are wildcards.
  std::vector<std::string> stub_includes = {};
  /// HIP kernels that will be asked for by any C++ name, such as "sum<int, 64>".
  std::vector<std::string> named_kernels = {};
};

}  // namespace lockstep

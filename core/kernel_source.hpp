#pragma once

#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "core/launch.hpp"
#include "support/files.hpp"

namespace lockstep {

inline constexpr u64 largest_kernel_source = 256 << 20;

/// What to compile. `#include "lockstep/NAME"` reaches the built-in kernel files.
struct ProgramSource {
  std::string parameters;  ///< typedefs and macros, placed after the prelude
  /// A name with no extension is a built-in file in the device's language. Otherwise a path.
  std::vector<std::string> files;
  std::vector<fs::path> include_paths = {};
  std::string options = {};
  u64 group_size = 0;  ///< work-items in every launch of this program, or 0 if that varies
  /// Oclgrind gets it unoptimised. The optimiser changes accesses, and can leave instructions that
  /// Oclgrind cannot run.
  bool is_checked_as_written = false;
  /// Headers to read as empty. `*` and `?` are wildcards.
  std::vector<std::string> stub_includes = {};
  /// HIP kernels that will be asked for by any C++ name, such as "sum<int, 64>".
  std::vector<std::string> named_kernels = {};
};

/// One self-contained text: prelude, parameters and files, with headers written out in place and
/// `#line` marks that keep compiler messages on the original lines. It is the whole input of a
/// build, so it serves as the cache key and as the source saved with a failure.
std::string expand_source(const ProgramSource& source, const DeviceInfo& device);

/// The `#line` directive that makes the next line this one of that file.
std::string line_mark(size_t line, const std::string& file);

/// Whether a compiler may read files that the expanded text does not hold, such as a header that a
/// macro names. Nothing that was kept from such a build can be trusted later.
bool reads_other_files(std::string_view expanded, std::string_view options);

}  // namespace lockstep

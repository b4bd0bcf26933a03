// Finds the files that a user's kernel may include.
//
// This is no preprocessor: it evaluates no condition and expands no macro. It takes every quoted or
// bracketed name on a directive's line, and keeps those that name a file. That finds too many,
// which is harmless, and it reads each file once. It misses only a name that macros put together,
// and it knows when that may have happened.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "core/program_source.hpp"
#include "support/files.hpp"

namespace lockstep {

inline constexpr u64 largest_kernel_source = 256 << 20;

struct IncludeScan {
  /// An include in a file's text, which is pointed at the header's copy.
  struct Edit {
    size_t begin;
    size_t size;
    fs::path header;  ///< that the name stands for. If empty, the whole directive is dropped
  };
  struct File {
    std::string name;  ///< for messages
    std::string text;
    std::vector<Edit> edits = {};
    bool is_included = false;
  };

  std::map<fs::path, File> files;  ///< the sources and headers, by their canonical paths
  /// Other paths by which headers are reached, as through a link, each with its canonical one.
  std::map<fs::path, fs::path> aliases;
  std::map<std::string, std::string> builtins;  ///< the text of each "lockstep/NAME" that is named
  std::vector<fs::path> search_path;            ///< canonical folders, in the compiler's order
  /// Some include is named by a macro or is none of these files, as a system header is not.
  bool is_incomplete = false;
};

IncludeScan scan_includes(const ProgramSource& source, const std::vector<std::string>& users_files,
                          const std::vector<std::string>& options, const DeviceInfo& device);

/// Whether an option, such as `-include`, makes the compiler read a file.
bool names_input_files(const std::vector<std::string>& options);

}  // namespace lockstep

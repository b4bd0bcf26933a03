#pragma once

#include <chrono>
#include <map>
#include <string>

#include "support/files.hpp"

namespace lockstep {

/// Each shared library in this process, other than Lockstep's own, with its GNU build-id. One
/// without a build-id gets its `file_identity`.
std::map<std::string, std::string> loaded_libraries();

/// Changes whenever the file is replaced or rebuilt: its size, inode and modification time.
std::string file_identity(const fs::path& path);

/// Whether the file was written, replaced or removed after `start`.
bool has_changed_since(const fs::path& path, std::chrono::system_clock::time_point start);

}  // namespace lockstep

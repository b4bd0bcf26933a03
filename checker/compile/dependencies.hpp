// The files that a compiler read, so that what it made is reused only while they are unchanged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace lockstep::checker {

/// The prerequisites in a file of Makefile rules, such as `-MD` writes.
std::vector<fs::path> read_dependencies(const fs::path& rules);

/// A line for each file, with its identity.
std::string stamp_of(const std::vector<fs::path>& files);
bool is_current(std::string_view stamp);

}  // namespace lockstep::checker

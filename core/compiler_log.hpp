// Compilers give their errors only as text. This is where that text becomes data.
#pragma once

#include <optional>

#include "core/finding.hpp"

namespace lockstep {

/// The place that a line starts with: clang's "FILE:LINE:COLUMN:" or NVIDIA's "FILE(LINE):".
std::optional<Location> leading_location(std::string_view line);
/// The place of each error that has one.
std::vector<Location> error_locations(std::string_view log);
/// The whole log, turned so that it opens with its first error.
std::string from_first_error(std::string_view log);

}  // namespace lockstep

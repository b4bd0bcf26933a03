#pragma once

#include <string>

#include "support/files.hpp"

namespace lockstep {

/// A description of the file's kernels, as JSON, with what their signatures suggest. Its paths are
/// for a file beside the source. Throws a UsageError if there is no kernel.
std::string draft_description(const fs::path& source);

}  // namespace lockstep

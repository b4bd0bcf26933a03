// The files that `--kernel` names.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace lockstep {

/// Whether a JSON file is meant as a kernel description, even if it is not a valid one.
bool is_meant_as_description(const fs::path& file);

/// Each folder becomes the descriptions under it, and no file comes twice. Throws a UsageError for
/// a folder that has none.
std::vector<std::string> expand_kernel_folders(const std::vector<std::string>& paths);

/// The file's stem, after as many of its folders as tell it from the others, such as "fast/sum".
std::string distinct_stem(const fs::path& file, const std::vector<fs::path>& others);

/// By its name, which ends in .contract.json.
bool is_contract_file(const fs::path& file);

}  // namespace lockstep

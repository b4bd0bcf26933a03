// The headers that the checker puts before the installed ones.
#pragma once

#include <optional>
#include <string_view>

#include "support/files.hpp"

namespace lockstep::checker {

/// Writes them into a folder for the include path. `hip_api` is the text of HIP's host API.
void write_overlay(const fs::path& folder, std::string_view hip_api);

/// Changes with the text of any of them.
const std::string& overlay_digest();

}  // namespace lockstep::checker

namespace lockstep {

/// A file of `overlay/`, which the build copied into the module, by its file name.
std::optional<std::string_view> overlay_file(std::string_view name);

}  // namespace lockstep

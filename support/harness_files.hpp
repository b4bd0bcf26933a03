#pragma once

#include <optional>
#include <string_view>

namespace lockstep {

/// A profile, a template or a part of the report page, which the build copied into the program, by
/// its file name.
std::optional<std::string_view> harness_file(std::string_view name);

}  // namespace lockstep

#pragma once

#include <optional>
#include <string_view>

namespace lockstep {

/// A kernel file or the shipped tuning, which the build copied into the library, by its file name.
std::optional<std::string_view> embedded_file(std::string_view name);

}  // namespace lockstep

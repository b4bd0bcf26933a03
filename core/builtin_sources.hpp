// Lockstep's own kernel files, which the build embeds in the library.
#pragma once

#include <optional>
#include <string>

#include "core/device_info.hpp"

namespace lockstep {

/// The text of "lockstep/NAME", with the built-in files that it includes written out in place.
/// Empty if there is no such file. With or without the language's extension, NAME is the backend's
/// own file if it has one. Otherwise it is the backend's vendor file, followed by NAME.inc.
std::optional<std::string> builtin_source(std::string name, Language language);

/// The `#line` directive that makes the next line this one of that file.
std::string line_mark(size_t line, const std::string& file);

}  // namespace lockstep

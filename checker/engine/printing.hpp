#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/element_type.hpp"

namespace lockstep::checker {

/// What a kernel's `printf` writes, with OpenCL's vectors. The first argument is the format's
/// address, and every float is a double. `text_at` reads a string.
std::string format_printf(std::span<const u64> arguments,
                          const std::function<std::string(u64 address)>& text_at);

}  // namespace lockstep::checker

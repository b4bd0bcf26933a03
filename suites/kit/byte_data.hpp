// Generated buffers of bytes, with the kinds that are hard for suffix sorting.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep {

/// Those of `generate`, and `text`, `periodic`, `fibonacci` and `zero_tail`.
std::vector<std::string> byte_kinds();

void generate_bytes(std::string_view kind, u64 seed, std::span<u8> bytes);

}  // namespace lockstep

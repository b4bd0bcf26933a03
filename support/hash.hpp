#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lockstep {

std::uint64_t hash_number(std::string_view text);
/// 128 bits as hex. Guards against accidents, not against attackers.
std::string hash_text(std::string_view text);
/// As `hash_text`, but on all cores, and so with other values.
std::string hash_bytes(std::span<const std::byte> bytes);

}  // namespace lockstep

#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"

namespace lockstep {

inline constexpr std::uintmax_t largest_text_file = std::uintmax_t{1} << 30U;

/// The file as UTF-8 with "\n" line ends, whether it was saved with a byte-order mark, as UTF-16 or
/// with "\r\n". Throws a UsageError for a file that is too large, or is not text.
std::string read_text_file(const fs::path& path, std::uintmax_t largest = largest_text_file);

/// The same, for bytes that were read already. Empty if they are not text.
std::optional<std::string> decode_text(std::string bytes);

}  // namespace lockstep

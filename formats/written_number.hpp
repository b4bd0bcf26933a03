// Numbers as people write them, with marks between thousands and either mark before the fraction.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// The number in plain form, such as "-1234.5", if `text` is one where `decimal_mark` is '.' or
/// ','.
std::optional<std::string> plain_number(std::string_view text, char decimal_mark);

inline bool is_number(std::string_view text) {
  return plain_number(text, '.') || plain_number(text, ',');
}

}  // namespace lockstep

// Numbers as people write them, with marks between thousands and either mark before the fraction.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// The number in plain form, such as "-1234.5", if `text` is one where `decimal_mark` is '.' or
/// ','.
std::optional<std::string> plain_number(std::string_view text, char decimal_mark);

/// Whether it is digits, with at most a sign before them and a point among them. Most numbers are,
/// and this is quick to tell.
inline bool is_simple_number(std::string_view text) {
  size_t at = text.starts_with('-') ? 1 : 0;
  const auto skips_digits = [&] {
    const size_t first = at;
    while (at < text.size() && text[at] >= '0' && text[at] <= '9') ++at;
    return at > first;
  };
  return skips_digits() &&
         (at == text.size() || (text[at++] == '.' && skips_digits() && at == text.size()));
}

inline bool is_number(std::string_view text) {
  return is_simple_number(text) || plain_number(text, '.') || plain_number(text, ',');
}

}  // namespace lockstep

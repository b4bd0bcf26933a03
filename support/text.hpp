#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Every piece, empty ones too: "a,,b" gives three.
std::vector<std::string> split(std::string_view text, char separator);
std::vector<std::string> split_words(std::string_view text);
/// Splits at blanks and removes quotes and backslashes, as a POSIX shell does. Nothing is expanded.
/// Throws a UsageError for a quote that is never closed.
std::vector<std::string> split_shell_words(std::string_view text);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string first_line(std::string_view text);
bool has_text(std::string_view text, std::string_view part);
bool is_digits(std::string_view text);
/// For the prefix "hip": "Malloc" and so on, for each name in the text that goes on with a capital.
std::set<std::string> names_after(std::string_view text, std::string_view prefix);
/// Quotes `word` for a POSIX shell, only where needed.
std::string shell_word(std::string_view word);
/// The inverse of `split_shell_words`.
std::string shell_line(std::span<const std::string> words);
/// Such as "1.5 GiB".
std::string format_bytes(double bytes);

/// The position of `name`, or a UsageError that lists the valid names.
size_t index_of_name(std::string_view what, std::string_view name,
                     std::span<const std::string_view> names);

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

}  // namespace lockstep

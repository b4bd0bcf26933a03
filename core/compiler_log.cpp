#include "core/compiler_log.hpp"

#include <charconv>

#include "support/text.hpp"

namespace lockstep {

std::optional<Location> leading_location(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  const char* end = line.data() + line.size();
  for (size_t mark = line.find_first_of(":(", 1); mark != std::string_view::npos;
       mark = line.find_first_of(":(", mark + 1)) {
    Location place{std::string(line.substr(0, mark))};
    const char* after = std::from_chars(line.data() + mark + 1, end, place.line).ptr;
    if (place.line == 0 || (after != end && *after != (line[mark] == ':' ? ':' : ')'))) {
      if (line[mark] == ':') break;
      continue;
    }
    if (after != end) std::from_chars(after + 1, end, place.column);
    return place;
  }
  return std::nullopt;
}

std::vector<Location> error_locations(std::string_view log) {
  // PoCL puts the word before the place.
  constexpr std::string_view word = "error: ";
  std::vector<Location> places;
  for (const std::string& line : split(log, '\n')) {
    if (!has_text(line, word)) continue;
    if (auto place = leading_location(line.substr(line.starts_with(word) ? word.size() : 0)))
      places.push_back(std::move(*place));
  }
  return places;
}

std::string from_first_error(std::string_view log) {
  const size_t error = log.find("error");
  const size_t start = error == std::string_view::npos ? 0 : log.rfind('\n', error) + 1;
  const std::string earlier(trim(log.substr(0, start)));
  return std::string(trim(log.substr(start))) +
         (earlier.empty() ? "" : "\nBefore that, it said:\n" + earlier);
}

}  // namespace lockstep

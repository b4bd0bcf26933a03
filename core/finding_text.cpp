// A finding as prose, in the form of a compiler's message.

#include <fmt/format.h>

#include "core/finding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// The line, or the part of a long one around the column, with a caret below.
std::string with_caret(std::string text, std::uint32_t line, size_t column) {
  constexpr size_t widest = 160;
  std::ranges::replace(text, '\t', ' ');
  if (column == 0) column = text.find_first_not_of(' ') + 1;
  const size_t first = std::min(text.size(), column > widest ? column - widest / 2 : 0);
  return fmt::format("\n{:5} | {}\n      | {:>{}}", line, text.substr(first, widest), "^",
                     std::clamp<size_t>(column - first, 1, widest));
}

std::string quotation_of(const Location& location) {
  std::string text = fmt::format("\n{}:{}:{}: {}", location.file, location.line,
                                 std::max(location.column, 1U), location.caption);
  if (!location.source.empty()) text += with_caret(location.source, location.line, location.column);
  for (const std::string& caller : location.callers) text += "\n        " + caller;
  return text;
}

}  // namespace

std::string Location::brief() const {
  return line == 0 ? "an unknown line"
                   : fmt::format("{}:{}", fs::path(file).filename().string(), line);
}

std::string Finding::text() const {
  std::string prose = detector() + ": " + message;
  for (const Location& location : locations) {
    if (!location.caption.empty()) prose += quotation_of(location);
  }
  if (!context.empty()) prose += "\n" + context;
  if (!remedy.empty()) prose += "\nfix: " + remedy;
  return prose;
}

}  // namespace lockstep

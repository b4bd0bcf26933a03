#include "checker/analyses/diagnosis.hpp"

#include <fmt/format.h>

#include "support/embedded.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep::checker {
namespace {

/// Empty if the file is gone.
std::string source_line(const fs::path& file, u32 line) {
  const auto builtin =
      file.parent_path() == "lockstep" ? embedded_file(file.filename().string()) : std::nullopt;
  std::error_code absent;
  if (!builtin && !fs::is_regular_file(file, absent)) return "";
  const auto lines = split(builtin ? std::string(*builtin) : read_text_file(file), '\n');
  return line - 1 < lines.size() ? lines[line - 1] : "";
}

/// The line, or the part of a long one around the column, with a caret below.
std::string with_caret(std::string text, u32 line, size_t column) {
  constexpr size_t widest = 160;
  if (text.ends_with('\r')) text.pop_back();
  std::ranges::replace(text, '\t', ' ');
  if (column == 0) column = text.find_first_not_of(' ') + 1;
  const size_t first = std::min(text.size(), column > widest ? column - widest / 2 : 0);
  return fmt::format("\n{:5} | {}\n      | {:>{}}", line, text.substr(first, widest), "^",
                     std::max<size_t>(1, column - first));
}

}  // namespace

std::string SourceLine::brief() const {
  return line == 0 ? "an unknown line"
                   : fmt::format("{}:{}", fs::path(file).filename().string(), line);
}

std::string SourceLine::quoted(const std::string& caption) const {
  if (line == 0) return "";
  const std::string source = source_line(file, line);
  return fmt::format("\n{}:{}:{}: {}{}", file, line, std::max(column, 1U), caption,
                     source.empty() ? "" : with_caret(source, line, column));
}

}  // namespace lockstep::checker

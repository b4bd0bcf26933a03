#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct Row {
  std::vector<std::string> cells;  ///< unquoted and trimmed
  size_t line;

  [[nodiscard]] bool is_blank() const;
};

/// How many places UTF-8 text takes in a line.
size_t characters_in(std::string_view text);

/// Splits text at tabs, semicolons, commas, bars or runs of spaces, whichever it uses.
std::vector<Row> split_rows(std::string_view text);

}  // namespace lockstep

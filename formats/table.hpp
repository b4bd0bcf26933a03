// Columns of numbers in delimited text, as spreadsheets and scripts save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct TextColumn {
  struct Cell {
    std::string number;  ///< with a decimal point, whatever the file had
    size_t line;
  };
  std::vector<Cell> cells;
  std::vector<std::string> warnings;
  std::vector<size_t> gaps = {};  ///< for each empty cell, how many of `cells` stand before it
};

/// `column` is a header's name, a number from 0, or empty if there is only one. Where the text can
/// be read in two ways, throws a UsageError that names the line.
TextColumn read_column(std::string_view text, const std::string& column);

}  // namespace lockstep

// Columns of numbers in delimited text, as spreadsheets and scripts save them.
#pragma once

#include <functional>

#include "formats/table_header.hpp"

namespace lockstep {

/// One column of a table. It keeps no cells: the text, which must outlive it, is read again.
class TextColumn {
 public:
  /// Where the text can be read in two ways, throws a UsageError that names the line.
  TextColumn(std::string_view text, const ColumnChoice& choice);

  /// Gives each number with a decimal point, whatever the file had, until `visit` returns false.
  void for_each(const std::function<bool(std::string_view number, size_t line)>& visit) const;

  std::vector<std::string> warnings;
  size_t count = 0;
  bool has_only_digits = true;  ///< and signs
  std::vector<size_t> gaps;     ///< for each empty cell, how many numbers stand before it

 private:
  class Marks;

  void refuse_totals_row(std::string_view text) const;

  Selection selection_;
  char decimal_mark_ = '.';
  size_t last_line_ = 0;  ///< of the last row that is not blank
};

}  // namespace lockstep

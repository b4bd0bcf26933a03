// Which column of a table the user means, and where its data begins.
#pragma once

#include "formats/rows.hpp"

namespace lockstep {

/// A column as the user chose it.
struct ColumnChoice {
  std::string name = {};  ///< a heading, a number from 0, or empty if there is only one column
  // For advice in messages.
  std::string flag = "--column";
  std::string to_allow_rounding = "give -a type=f64";
};

struct Selection {
  RowReader data;  ///< just before the first row of data
  size_t column;
  size_t width;
};

/// Throws a UsageError if there is no such column, or if the first row could be a header or data.
Selection select_column(const RowReader& rows, const ColumnChoice& choice,
                        std::vector<std::string>& warnings);

}  // namespace lockstep

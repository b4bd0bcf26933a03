// Tables whose columns are set apart by spaces alone.
#pragma once

#include <optional>

#include "formats/rows.hpp"

namespace lockstep {

struct Alignment {
  /// Places in a line, from `begin` up to `end`.
  struct Stretch {
    size_t begin;
    size_t end;
  };

  size_t header_line;
  size_t body_line;
  std::vector<Stretch> columns;

  /// Each of the row's words goes to the nearest column, which gives blank cells and cells of
  /// several words. Nothing comes back if two numbers would share a column.
  [[nodiscard]] std::optional<std::vector<std::string>> dealt(const RowReader& words) const;
};

/// Null if each word is a cell. Throws a UsageError for a row whose blank cell cannot be placed.
std::shared_ptr<const Alignment> find_alignment(const RowReader& words);

}  // namespace lockstep

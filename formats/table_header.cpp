#include "formats/table_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <map>

#include "formats/written_number.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// The rows that show what a table is like.
constexpr size_t telling_rows = 2000;

size_t usual_width(RowReader row) {
  std::map<size_t, size_t> rows_by_width;
  for (size_t seen = 0; seen < telling_rows && row.next(); ++seen)
    rows_by_width[row.cells().size()] += row.is_blank() ? 0 : 1;
  size_t usual = 1;
  size_t most = 1;
  for (const auto& [width, count] : rows_by_width) {
    if (count >= most) std::tie(usual, most) = std::pair(width, count);
  }
  return usual;
}

/// Moves to the first row that is as wide as the table, which is its header if it has one.
bool find_full_row(RowReader& row, size_t width) {
  while (row.next()) {
    if (row.cells().size() >= width && !row.is_blank()) return true;
  }
  return false;
}

[[noreturn]] void ask_for_column(RowReader row, size_t width, const ColumnChoice& choice,
                                 const std::string& problem) {
  const bool has_names = find_full_row(row, width) && !row.has_number();
  throw UsageError(
      fmt::format("{}; {} takes a number from 0 to {}{}", problem, choice.flag, width - 1,
                  has_names ? fmt::format(", or one of: {}", fmt::join(row.cells(), ", ")) : ""));
}

/// `row` is the header, if it has the name.
std::optional<Selection> select_in(const RowReader& row, const std::string& name,
                                   bool ignores_case) {
  const auto is_it = [&](std::string_view cell) {
    return cell.size() == name.size() &&
           (ignores_case ? lower_case(cell) == lower_case(name) : cell == name);
  };
  const auto& cells = row.cells();
  const auto found = std::ranges::find_if(cells, is_it);
  if (found == cells.end()) return std::nullopt;
  if (std::any_of(found + 1, cells.end(), is_it))
    throw UsageError(
        fmt::format("line {}: several columns are named '{}'; give its number", row.line(), name));
  return Selection{row, static_cast<size_t>(found - cells.begin()), cells.size()};
}

Selection select_by_name(const RowReader& rows, size_t width, const ColumnChoice& choice) {
  if (!RowReader(rows).next())
    throw UsageError("the file is empty, so no column is named '" + choice.name + "'");
  for (const bool ignores_case : {false, true}) {
    RowReader row = rows;
    for (size_t seen = 0; seen < telling_rows && row.next(); ++seen) {
      if (auto selection = select_in(row, choice.name, ignores_case)) return *selection;
    }
  }
  ask_for_column(rows, width, choice, "no column is named '" + choice.name + "'");
}

bool is_year(std::string_view cell) {
  return cell.size() == 4 && is_digits(cell) && cell >= "1900" && cell <= "2100";
}

/// Whether `holds` is true of this column's cell in each later row that has one, and there is one.
template <class Test>
bool holds_below(RowReader row, size_t column, const Test& holds) {
  bool has_cell = false;
  for (size_t seen = 0; seen < telling_rows && row.next(); ++seen) {
    if (row.cell(column).empty()) continue;
    if (!holds(row.cell(column))) return false;
    has_cell = true;
  }
  return has_cell;
}

/// A heading may itself be a number, such as a year. Such a first row is taken for data only if
/// nothing sets it apart from the rows below.
void refuse_doubtful_first_row(const RowReader& row, size_t column, const ColumnChoice& choice) {
  bool has_word_above_numbers = false;
  bool has_only_years = true;
  for (size_t other = 0; other < row.cells().size(); ++other) {
    const std::string_view cell = row.cell(other);
    const bool is_heading = !is_number(cell) && (!cell.empty() || other == 0);
    has_word_above_numbers |= is_heading && holds_below(row, other, [&](std::string_view below) {
                                return cell.empty() || is_number(below);
                              });
    has_only_years &= !is_number(cell) || is_year(cell);
  }
  if (!has_word_above_numbers &&
      !(has_only_years && holds_below(row, column, std::not_fn(is_year))))
    return;
  throw UsageError(
      fmt::format("line {}: '{}' could be a column's header or its first value; if it is a header, "
                  "give {} {}, and otherwise put a line of names above it",
                  row.line(), row.cell(column), choice.flag, row.cell(column)));
}

Selection select_by_number(const RowReader& rows, size_t column, size_t width,
                           const ColumnChoice& choice, std::vector<std::string>& warnings) {
  Selection selection{rows, column, width};
  size_t header_line = 0;
  bool has_header = false;
  RowReader row = rows;
  for (;;) {
    if (!row.next()) {
      if (header_line == 0) return selection;
      throw UsageError(fmt::format("line {}: the column holds no numbers", header_line));
    }
    if (row.is_blank()) continue;
    const std::string_view cell = row.cells()[std::min(column, row.cells().size() - 1)];
    if (cell.empty() ? row.has_number() : is_number(cell)) break;
    header_line = row.line();
    has_header = row.cells().size() >= width;
    selection = {row, column, std::max(width, row.cells().size())};
  }
  if (!has_header && !row.cell(column).empty()) refuse_doubtful_first_row(row, column, choice);
  if (header_line > 0)
    warnings.push_back(fmt::format("took everything up to line {} as a header", header_line));
  if (!has_header && width > 1)
    warnings.push_back(fmt::format("took line {} as data, and not as a header", row.line()));
  return selection;
}

}  // namespace

Selection select_column(const RowReader& rows, const ColumnChoice& choice,
                        std::vector<std::string>& warnings) {
  const size_t width = usual_width(rows);
  const std::string& name = choice.name;
  if (!name.empty() && !is_digits(name)) return select_by_name(rows, width, choice);
  if (name.empty() ? width == 1 : name.size() < 10 && std::stoul(name) < width)
    return select_by_number(rows, name.empty() ? 0 : std::stoul(name), width, choice, warnings);
  // A number that is no column's position may be a heading.
  if (RowReader header = rows; !name.empty() && find_full_row(header, width) &&
                               (is_year(name) || !std::ranges::all_of(header.cells(), is_number))) {
    if (auto selection = select_in(header, name, false)) return *selection;
  }
  ask_for_column(rows, width, choice, fmt::format("the table has {} columns", width));
}

}  // namespace lockstep

#include "formats/table.hpp"

#include <fmt/format.h>

#include <map>

#include "core/scalar.hpp"
#include "formats/rows.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Rows = std::vector<Row>;

std::string with_point(std::string cell) {
  const size_t comma = cell.find(',');
  if (comma != std::string::npos) cell[comma] = '.';
  return cell;
}

bool is_number(const std::string& cell) { return parse_number(with_point(cell)).has_value(); }

/// "1,234" is a thousand and more in some countries, and one and a bit in others.
bool may_group_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell[0] != '0' && cell.size() == comma + 4 &&
         is_digits(cell.substr(comma + 1));
}

size_t usual_width(const Rows& rows) {
  std::map<size_t, size_t> rows_by_width;
  for (const Row& row : rows) rows_by_width[row.cells.size()] += row.is_blank() ? 0 : 1;
  size_t usual = 1;
  size_t most = 1;
  for (const auto& [width, count] : rows_by_width) {
    if (count >= most) std::tie(usual, most) = std::pair(width, count);
  }
  return usual;
}

struct Selection {
  size_t column;
  size_t first_row;
  size_t width;
};

[[noreturn]] void ask_for_column(const Rows& rows, size_t width, const std::string& problem) {
  const auto header = std::find_if(rows.begin(), rows.end(), [&](const Row& row) {
    return row.cells.size() >= width && !row.is_blank();
  });
  const bool has_names =
      header != rows.end() && std::none_of(header->cells.begin(), header->cells.end(), is_number);
  throw UsageError(fmt::format("{}; --column takes a number from 0 to {}{}", problem, width - 1,
                               has_names ? ", or one of: " + join(header->cells, ", ") : ""));
}

Selection select_by_name(const Rows& rows, size_t width, const std::string& name) {
  if (rows.empty()) throw UsageError("the file is empty, so no column is named '" + name + "'");
  for (const bool ignores_case : {false, true}) {
    const auto is_it = [&](const std::string& cell) {
      return ignores_case ? lower_case(cell) == lower_case(name) : cell == name;
    };
    for (size_t index = 0; index < rows.size(); ++index) {
      const auto& cells = rows[index].cells;
      const auto found = std::find_if(cells.begin(), cells.end(), is_it);
      if (found == cells.end()) continue;
      if (std::any_of(found + 1, cells.end(), is_it)) {
        throw UsageError(fmt::format("line {}: several columns are named '{}'; give its number",
                                     rows[index].line, name));
      }
      return {static_cast<size_t>(found - cells.begin()), index + 1, cells.size()};
    }
  }
  ask_for_column(rows, width, "no column is named '" + name + "'");
}

Selection select(const Rows& rows, const std::string& column, std::vector<std::string>& warnings) {
  const size_t width = usual_width(rows);
  if (!column.empty() && !is_digits(column)) return select_by_name(rows, width, column);
  if (column.empty() ? width > 1 : column.size() > 9 || std::stoul(column) >= width) {
    ask_for_column(rows, width, fmt::format("the table has {} columns", width));
  }
  Selection selection{column.empty() ? 0 : std::stoul(column), 0, width};
  for (size_t index = 0; index < rows.size(); ++index) {
    const auto& cells = rows[index].cells;
    if (rows[index].is_blank()) continue;
    const std::string& cell = cells[std::min(selection.column, cells.size() - 1)];
    if (cell.empty() ? std::any_of(cells.begin(), cells.end(), is_number) : is_number(cell)) break;
    selection.first_row = index + 1;
    selection.width = std::max(width, cells.size());
  }
  if (selection.first_row == rows.size() && !rows.empty()) {
    throw UsageError(fmt::format("line {}: the column holds no numbers", rows.back().line));
  }
  if (selection.first_row > 0) {
    warnings.push_back(fmt::format("took everything up to line {} as a header",
                                   rows[selection.first_row - 1].line));
  }
  return selection;
}

/// Spreadsheets often end in one, and it would be added in with the rest.
void refuse_totals_row(const Rows& rows, size_t first_row) {
  constexpr std::array<std::string_view, 6> labels = {"total", "totals",  "grand total",
                                                      "sum",   "average", "mean"};
  if (rows.size() < first_row + 2) return;
  for (std::string cell : rows.back().cells) {
    if (cell.ends_with(':')) cell.pop_back();
    const auto has_it = [&](const Row& row) { return contains(row.cells, cell); };
    if (!contains(labels, lower_case(cell)) ||
        std::any_of(rows.begin() + static_cast<i64>(first_row), rows.end() - 1, has_it))
      continue;
    throw UsageError(fmt::format(
        "line {}: '{}' looks like a row of totals; remove it, or rename it if it is data",
        rows.back().line, cell));
  }
}

void settle_decimal_commas(std::vector<TextColumn::Cell>& cells) {
  const TextColumn::Cell* first_comma = nullptr;
  bool is_decimal = false;
  bool has_points = false;
  for (const auto& cell : cells) {
    has_points = has_points || contains(cell.number, '.');
    if (!contains(cell.number, ',')) continue;
    if (first_comma == nullptr) first_comma = &cell;
    is_decimal = is_decimal || !may_group_thousands(cell.number);
  }
  if (first_comma != nullptr && (!is_decimal || has_points)) {
    throw UsageError(
        fmt::format("line {}: the comma in '{}' could be a decimal or a thousands mark",
                    first_comma->line, first_comma->number));
  }
  for (auto& cell : cells) cell.number = with_point(std::move(cell.number));
}

}  // namespace

TextColumn read_column(std::string_view text, const std::string& column) {
  Rows rows = split_rows(text);
  while (!rows.empty() && rows.back().is_blank()) rows.pop_back();
  TextColumn result;
  const Selection selection = select(rows, column, result.warnings);
  refuse_totals_row(rows, selection.first_row);
  size_t empty_cells = 0;
  for (size_t index = selection.first_row; index < rows.size(); ++index) {
    auto& [cells, line] = rows[index];
    while (cells.size() > selection.width && cells.back().empty()) cells.pop_back();
    if (cells.size() > selection.width) {
      throw UsageError(
          fmt::format("line {}: {} cells in a table of {} columns; is a comma decimal?", line,
                      cells.size(), selection.width));
    }
    if (selection.column >= cells.size() || cells[selection.column].empty()) {
      ++empty_cells;
    } else if (is_number(cells[selection.column])) {
      result.cells.push_back({std::move(cells[selection.column]), line});
    } else {
      throw UsageError(
          fmt::format("line {}: '{:.60}' is not a number", line, cells[selection.column]));
    }
  }
  settle_decimal_commas(result.cells);
  if (empty_cells > 0)
    result.warnings.push_back(fmt::format("left out {} empty cells", empty_cells));
  return result;
}

}  // namespace lockstep

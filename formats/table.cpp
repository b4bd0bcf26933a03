#include "formats/table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/scalar.hpp"
#include "formats/rows.hpp"
#include "formats/written_number.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Rows = std::vector<Row>;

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
  constexpr std::array<std::string_view, 11> labels = {
      "total", "totals", "grand total", "subtotal", "sum",   "average",
      "mean",  "summe",  "gesamt",      "somme",    "totale"};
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

/// The same row may have no label at all. Then it is set apart by a blank, and holds the others'
/// sum.
void refuse_unnamed_total(const Rows& rows, const Selection& selection,
                          const std::vector<TextColumn::Cell>& cells) {
  if (cells.size() < 3 || cells.back().line != rows.back().line) return;
  const auto body =
      std::span(rows).subspan(selection.first_row, rows.size() - selection.first_row - 1);
  bool is_set_apart = body.back().is_blank() && std::ranges::count_if(body, &Row::is_blank) == 1;
  for (size_t column = 0; column < selection.width; ++column) {
    const auto is_filled = [&](const Row& row) {
      return row.is_blank() || (column < row.cells.size() && !row.cells[column].empty());
    };
    is_set_apart =
        is_set_apart || (!is_filled(rows.back()) && std::ranges::all_of(body, is_filled));
  }
  if (!is_set_apart) return;
  long double sum = 0;
  for (const auto& cell : std::span(cells).first(cells.size() - 1))
    sum += parse_number(cell.number).value();
  // Each number was rounded as it was written.
  const std::string& last = cells.back().number;
  const size_t decimals = contains(last, '.') ? last.size() - last.find('.') - 1 : 0;
  const long double rounding =
      decimals == 0 ? 0.5L : std::pow(0.1L, decimals) * static_cast<long double>(cells.size()) / 2;
  if (std::fabs(sum - parse_number(last).value()) <= rounding + std::fabs(sum) * 1e-12L) {
    throw UsageError(
        fmt::format("line {}: {} has no label and is the sum of the rows above, so it looks like a "
                    "row of totals; remove it, or label it if it is data",
                    cells.back().line, last));
  }
}

bool has_decimal_commas(const Rows& rows) {
  return std::ranges::any_of(rows, [](const Row& row) {
    return std::ranges::any_of(row.cells, [](const std::string& cell) {
      return contains(cell, ',') && plain_number(cell, ',') && !plain_number(cell, '.');
    });
  });
}

/// Where every point could part thousands, as in 1.200, whether anything suggests that they do. A
/// program that pads fractions with zeros pads whole numbers too.
bool points_may_part_thousands(const std::vector<TextColumn::Cell>& cells,
                               bool has_decimal_commas) {
  const auto is_whole = [](const auto& cell) { return !contains(cell.number, '.'); };
  const auto is_padded = [&](const auto& cell) {
    return !is_whole(cell) && cell.number.ends_with('0');
  };
  return has_decimal_commas ||
         (std::ranges::any_of(cells, is_whole) && std::ranges::any_of(cells, is_padded));
}

/// One mark comes before the fractions of a whole column.
void settle_marks(std::vector<TextColumn::Cell>& cells, bool has_decimal_commas) {
  const auto refuted_by = [&](char mark) {
    return std::ranges::find_if(cells,
                                [&](const auto& cell) { return !plain_number(cell.number, mark); });
  };
  const bool may_be_point = refuted_by('.') == cells.end();
  const bool may_be_comma = refuted_by(',') == cells.end();
  const auto with = [&](char mark) {
    return std::ranges::find_if(cells,
                                [&](const auto& cell) { return contains(cell.number, mark); });
  };
  if (!may_be_point && !may_be_comma) {
    throw UsageError(
        fmt::format("line {}: the comma in '{}' is a decimal mark, but line {} has '{}'; use one "
                    "mark throughout",
                    refuted_by('.')->line, refuted_by('.')->number, refuted_by(',')->line,
                    refuted_by(',')->number));
  }
  const bool has_commas = with(',') != cells.end();
  if (may_be_point && may_be_comma &&
      (has_commas ||
       (with('.') != cells.end() && points_may_part_thousands(cells, has_decimal_commas)))) {
    const auto& cell = *with(has_commas ? ',' : '.');
    throw UsageError(fmt::format(
        "line {}: the {} in '{}' could be a decimal or a thousands mark; write it as {} or as {}",
        cell.line, has_commas ? "comma" : "point", cell.number,
        plain_number(cell.number, has_commas ? '.' : ',').value(),
        plain_number(cell.number, has_commas ? ',' : '.').value() + "0"));
  }
  for (auto& cell : cells)
    cell.number = plain_number(cell.number, may_be_point ? '.' : ',').value();
}

}  // namespace

TextColumn read_column(std::string_view text, const std::string& column) {
  Rows rows = split_rows(text);
  while (!rows.empty() && rows.back().is_blank()) rows.pop_back();
  TextColumn result;
  const Selection selection = select(rows, column, result.warnings);
  refuse_totals_row(rows, selection.first_row);
  const bool is_comma_country = has_decimal_commas(rows);
  for (size_t index = selection.first_row; index < rows.size(); ++index) {
    auto& [cells, line] = rows[index];
    while (cells.size() > selection.width && cells.back().empty()) cells.pop_back();
    if (cells.size() > selection.width) {
      throw UsageError(
          fmt::format("line {}: {} cells in a table of {} columns; is a comma decimal?", line,
                      cells.size(), selection.width));
    }
    if (selection.column >= cells.size() || cells[selection.column].empty()) {
      result.gaps.push_back(result.cells.size());
    } else if (is_number(cells[selection.column])) {
      result.cells.push_back({cells[selection.column], line});
    } else {
      throw UsageError(
          fmt::format("line {}: '{:.60}' is not a number", line, cells[selection.column]));
    }
  }
  settle_marks(result.cells, is_comma_country);
  refuse_unnamed_total(rows, selection, result.cells);
  if (!result.gaps.empty())
    result.warnings.push_back(fmt::format("left out {} empty cells", result.gaps.size()));
  return result;
}

}  // namespace lockstep

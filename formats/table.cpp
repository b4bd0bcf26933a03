#include "formats/table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/scalar.hpp"
#include "formats/delimiter.hpp"
#include "formats/written_number.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

bool has_decimal_commas(RowReader row) {
  while (row.next()) {
    for (const std::string_view cell : row.cells()) {
      if (contains(cell, ',') && plain_number(cell, ',') && !plain_number(cell, '.')) return true;
    }
  }
  return false;
}

bool is_label_of_totals(std::string_view cell) {
  constexpr std::array<std::string_view, 11> labels = {
      "total", "totals", "grand total", "subtotal", "sum",   "average",
      "mean",  "summe",  "gesamt",      "somme",    "totale"};
  return contains(labels, lower_case(cell.ends_with(':') ? cell.substr(0, cell.size() - 1) : cell));
}

}  // namespace

/// Works out which mark comes before the fractions of a whole column.
class TextColumn::Marks {
 public:
  /// False if the cell is no number under either mark.
  bool add(std::string_view cell, size_t line) {
    const size_t point = cell.find('.');
    bool fits_point = true;
    bool fits_comma = point == std::string_view::npos;
    if (is_simple_number(cell)) {
      const size_t first = cell.starts_with('-') ? 1 : 0;
      fits_comma =
          fits_comma || (cell.size() - point == 4 && point - first <= 3 && cell[first] != '0');
    } else {
      fits_point = plain_number(cell, '.').has_value();
      fits_comma = plain_number(cell, ',').has_value();
      if (contains(cell, ',')) with_comma_.keep_first(cell, line);
    }
    if (!fits_point) against_point_.keep_first(cell, line);
    if (!fits_comma) against_comma_.keep_first(cell, line);
    if (point == std::string_view::npos) {
      has_whole_ = true;
    } else {
      with_point_.keep_first(cell, line);
      has_padding_ = has_padding_ || cell.ends_with('0');
    }
    return fits_point || fits_comma;
  }

  /// Throws a UsageError if neither mark fits, or both do and would give different numbers.
  [[nodiscard]] char settle(const RowReader& rows) const {
    if (against_point_.line != 0 && against_comma_.line != 0) {
      throw UsageError(fmt::format(
          "line {}: the comma in '{}' is a decimal mark, but line {} has '{}'; use one mark "
          "throughout",
          against_point_.line, against_point_.text, against_comma_.line, against_comma_.text));
    }
    if (against_point_.line != 0) return ',';
    const bool has_commas = with_comma_.line != 0;
    // Where every point could part thousands, as in 1.200, something must suggest that they do. A
    // program that pads fractions with zeros pads whole numbers too.
    if (against_comma_.line != 0 ||
        (!has_commas &&
         (with_point_.line == 0 || !((has_whole_ && has_padding_) || has_decimal_commas(rows)))))
      return '.';
    const Example& cell = has_commas ? with_comma_ : with_point_;
    throw UsageError(fmt::format(
        "line {}: the {} in '{}' could be a decimal or a thousands mark; write it as {} or as {}",
        cell.line, has_commas ? "comma" : "point", cell.text,
        plain_number(cell.text, has_commas ? '.' : ',').value(),
        plain_number(cell.text, has_commas ? ',' : '.').value() + "0"));
  }

 private:
  struct Example {
    std::string text;
    size_t line = 0;

    void keep_first(std::string_view cell, size_t its_line) {
      if (line == 0) *this = {std::string(cell), its_line};
    }
  };

  Example against_point_;
  Example against_comma_;
  Example with_point_;
  Example with_comma_;
  bool has_whole_ = false;
  bool has_padding_ = false;
};

TextColumn::TextColumn(std::string_view text, const ColumnChoice& choice)
    : selection_(select_column(rows_of(text), choice, warnings)) {
  const auto& [data, column, width] = selection_;
  Marks marks;
  size_t gaps_before_blank_end = 0;
  for (RowReader row = data; row.next();) {
    const auto& cells = row.cells();
    if (cells.size() > width && !std::all_of(cells.begin() + static_cast<i64>(width), cells.end(),
                                             std::mem_fn(&std::string_view::empty))) {
      throw UsageError(
          fmt::format("line {}: {} cells in a table of {} columns; is a comma decimal?", row.line(),
                      cells.size(), width));
    }
    const std::string_view cell = row.cell(column);
    if (!cell.empty()) {
      if (!marks.add(cell, row.line()))
        throw UsageError(fmt::format("line {}: '{:.60}' is not a number", row.line(), cell));
      has_only_digits = has_only_digits && std::ranges::all_of(cell, [](char letter) {
                          return (letter >= '0' && letter <= '9') || letter == '-';
                        });
      ++count;
    } else if (!row.is_blank() || cells.size() >= width) {
      // An empty line is a row only in a table of one column.
      gaps.push_back(count);
    }
    if (cell.empty() && row.is_blank()) continue;
    last_line_ = row.line();
    gaps_before_blank_end = gaps.size();
  }
  gaps.resize(gaps_before_blank_end);
  decimal_mark_ = marks.settle(data);
  if (!gaps.empty()) warnings.push_back(fmt::format("left out {} empty cells", gaps.size()));
  refuse_totals_row(text);
}

void TextColumn::for_each(const std::function<bool(std::string_view, size_t)>& visit) const {
  for (RowReader row = selection_.data; row.next();) {
    const std::string_view cell = row.cell(selection_.column);
    if (cell.empty()) continue;
    const bool goes_on = decimal_mark_ == '.' && is_simple_number(cell)
                             ? visit(cell, row.line())
                             : visit(plain_number(cell, decimal_mark_).value(), row.line());
    if (!goes_on) return;
  }
}

/// Spreadsheets often end in a row of totals, which would be added in with the rest. It has a label
/// that no other row has. Or it is set apart by a blank, and holds the others' sum.
void TextColumn::refuse_totals_row(std::string_view text) const {
  // Few tables get past this look at their last two lines, so few are read again.
  const std::string_view body = text.substr(0, text.find_last_not_of(" \t\n,;|") + 1);
  const size_t last_start = body.rfind('\n') + 1;
  RowReader last = selection_.data.on(text.substr(last_start), last_line_);
  if (count < 2 || std::ranges::count(body.substr(last_start), '"') % 2 != 0 || !last.next())
    return;
  const auto label = std::ranges::find_if(last.cells(), is_label_of_totals);
  std::vector<size_t> empty_columns;
  for (size_t column = 0; column < selection_.width; ++column) {
    if (last.cell(column).empty()) empty_columns.push_back(column);
  }
  const std::string_view above = body.substr(0, last_start - 1);
  const bool follows_blank =
      above.find_first_not_of(" \t,;|", above.rfind('\n') + 1) == std::string_view::npos;
  if (label == last.cells().end() && empty_columns.empty() && !follows_blank) return;

  bool is_label_unique = label != last.cells().end();
  size_t blank_rows = 0;
  for (RowReader row = selection_.data; row.next() && row.line() < last_line_;) {
    blank_rows += row.is_blank() ? 1 : 0;
    is_label_unique = is_label_unique && !contains(row.cells(), *label);
    std::erase_if(empty_columns,
                  [&](size_t column) { return row.cell(column).empty() && !row.is_blank(); });
  }
  if (is_label_unique) {
    throw UsageError(fmt::format(
        "line {}: '{}' looks like a row of totals; remove it, or rename it if it is data",
        last_line_, *label));
  }
  const bool is_set_apart = (follows_blank && blank_rows == 1) || !empty_columns.empty();
  if (count < 3 || !is_set_apart || last.cell(selection_.column).empty()) return;
  const std::string total = plain_number(last.cell(selection_.column), decimal_mark_).value();
  long double sum = 0;
  for_each([&](std::string_view number, size_t line) {
    if (line < last_line_) sum += parse_number(number).value();
    return true;
  });
  // Each number was rounded as it was written.
  const size_t decimals = contains(total, '.') ? total.size() - total.find('.') - 1 : 0;
  const long double rounding =
      decimals == 0 ? 0.5L : std::pow(0.1L, decimals) * static_cast<long double>(count) / 2;
  if (std::fabs(sum - parse_number(total).value()) <= rounding + std::fabs(sum) * 1e-12L) {
    throw UsageError(
        fmt::format("line {}: {} has no label and is the sum of the rows above, so it looks like a "
                    "row of totals; remove it, or label it if it is data",
                    last_line_, total));
  }
}

}  // namespace lockstep

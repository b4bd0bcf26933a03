#include "formats/aligned_rows.hpp"

#include <fmt/format.h>

#include <span>

#include "formats/written_number.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

struct Stretch {
  size_t begin;
  size_t end;
};

bool has_number(const Row& row) { return std::ranges::any_of(row.cells, is_number); }

Stretch stretch_of(const std::string& word, size_t start) {
  return {start, start + characters_in(word)};
}

/// The stretches of a line that the words of some row cover.
std::vector<Stretch> columns_of(std::span<const Row> rows,
                                std::span<const std::vector<size_t>> starts) {
  std::vector<bool> is_covered;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t word = 0; word < starts[row].size(); ++word) {
      const auto [begin, end] = stretch_of(rows[row].cells[word], starts[row][word]);
      is_covered.resize(std::max(is_covered.size(), end));
      for (size_t at = begin; at < end; ++at) is_covered[at] = true;
    }
  }
  std::vector<Stretch> columns;
  for (size_t at = 0; at < is_covered.size(); ++at) {
    if (!is_covered[at]) continue;
    if (columns.empty() || columns.back().end < at) columns.push_back({at, at});
    columns.back().end = at + 1;
  }
  return columns;
}

/// Each word goes to the nearest column. Nothing comes back if two numbers would share one.
std::optional<std::vector<std::string>> dealt(const Row& row, std::span<const size_t> starts,
                                              std::span<const Stretch> columns) {
  std::vector<std::string> cells(columns.size());
  for (size_t word = 0; word < starts.size(); ++word) {
    const Stretch own = stretch_of(row.cells[word], starts[word]);
    const auto gap_to = [&](const Stretch& column) {
      return static_cast<std::ptrdiff_t>(std::max(column.begin, own.begin)) -
             static_cast<std::ptrdiff_t>(std::min(column.end, own.end));
    };
    std::string& cell =
        cells[static_cast<size_t>(std::ranges::min_element(columns, {}, gap_to) - columns.begin())];
    if (is_number(cell) && is_number(row.cells[word])) return std::nullopt;
    cell += (cell.empty() ? "" : " ") + row.cells[word];
  }
  return cells;
}

/// The first row of data. A title above the header may hold a number too.
size_t first_data_row(const std::vector<Row>& rows) {
  constexpr size_t most_title_lines = 4;
  const auto first = static_cast<size_t>(std::ranges::find_if(rows, has_number) - rows.begin());
  for (size_t row = std::min(first + most_title_lines, rows.size()); row > first + 1; --row) {
    const Row& above = rows[row - 1];
    if (!has_number(above) && above.cells.size() > 1 && row < rows.size()) return row;
  }
  return first;
}

void refuse_short_rows(std::span<const Row> rows) {
  size_t widest = 0;
  for (const Row& row : rows) widest = std::max(widest, row.cells.size());
  for (const Row& row : rows) {
    if (!has_number(row) || row.cells.size() == widest) continue;
    throw UsageError(
        fmt::format("line {}: {} cells where others have {}, and the spaces do not show which is "
                    "blank; part the columns with commas or tabs",
                    row.line, row.cells.size(), widest));
  }
}

}  // namespace

void align_rows(std::vector<Row>& rows, const std::vector<std::vector<size_t>>& starts) {
  const size_t body = first_data_row(rows);
  if (body == rows.size()) return;
  size_t header = body;
  while (header > 0 && rows[--header].is_blank()) continue;
  const auto is_like_the_first = [&](const Row& row) {
    return row.is_blank() || row.cells.size() == rows[body].cells.size();
  };
  if (std::ranges::all_of(std::span(rows).subspan(header), is_like_the_first)) return;

  const auto columns = columns_of(std::span(rows).subspan(body), std::span(starts).subspan(body));
  std::vector<std::vector<std::string>> placed;
  for (size_t row = header; row < rows.size(); ++row) {
    const bool is_whole_header = row < body && rows[row].cells.size() == columns.size();
    auto cells = is_whole_header ? rows[row].cells : dealt(rows[row], starts[row], columns);
    if (!cells) return refuse_short_rows(std::span(rows).subspan(body));
    placed.push_back(std::move(*cells));
  }
  for (size_t row = header; row < rows.size(); ++row)
    rows[row].cells = std::move(placed[row - header]);
}

}  // namespace lockstep

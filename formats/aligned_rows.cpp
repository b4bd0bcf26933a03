#include "formats/aligned_rows.hpp"

#include <fmt/format.h>

#include "formats/written_number.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Stretch = Alignment::Stretch;

Stretch stretch_of(const RowReader& row, size_t word) {
  return {row.starts()[word], row.starts()[word] + characters_in(row.cells()[word])};
}

/// Calls `visit` with each row that is not blank, from this line on.
template <class Visit>
void for_each_row_from(RowReader row, size_t line, const Visit& visit) {
  while (row.next()) {
    if (row.line() >= line && !row.is_blank()) visit(row);
  }
}

/// The stretches of a line that the words of some row cover.
std::vector<Stretch> columns_of(const RowReader& words, size_t body_line) {
  std::vector<bool> is_covered;
  for_each_row_from(words, body_line, [&](const RowReader& row) {
    for (size_t word = 0; word < row.starts().size(); ++word) {
      const auto [begin, end] = stretch_of(row, word);
      is_covered.resize(std::max(is_covered.size(), end));
      for (size_t at = begin; at < end; ++at) is_covered[at] = true;
    }
  });
  std::vector<Stretch> columns;
  for (size_t at = 0; at < is_covered.size(); ++at) {
    if (!is_covered[at]) continue;
    if (columns.empty() || columns.back().end < at) columns.push_back({at, at});
    columns.back().end = at + 1;
  }
  return columns;
}

/// The lines of the header and of the first row of data. A title above the header may hold a number
/// too. The second is 0 if there is no number at all.
std::pair<size_t, size_t> header_and_body(RowReader row) {
  constexpr size_t most_title_lines = 4;
  size_t header = 0;
  size_t body = 0;
  size_t first_number = 0;
  for (size_t above = 0, names = 0;
       row.next() && (first_number == 0 || row.line() <= first_number + most_title_lines);) {
    if (row.is_blank()) continue;
    if (row.has_number() && first_number == 0) first_number = row.line();
    if (row.line() == first_number || (first_number != 0 && names == above))
      std::tie(header, body) = std::pair(above, row.line());
    if (!row.has_number() && row.cells().size() > 1) names = row.line();
    above = row.line();
  }
  return {header == 0 ? body : header, body};
}

void refuse_short_rows(const RowReader& words, size_t body_line) {
  size_t widest = 0;
  for_each_row_from(words, body_line,
                    [&](const RowReader& row) { widest = std::max(widest, row.cells().size()); });
  for_each_row_from(words, body_line, [&](const RowReader& row) {
    if (row.cells().size() == widest || !row.has_number()) return;
    throw UsageError(
        fmt::format("line {}: {} cells where others have {}, and the spaces do not show which is "
                    "blank; part the columns with commas or tabs",
                    row.line(), row.cells().size(), widest));
  });
}

}  // namespace

std::optional<std::vector<std::string>> Alignment::dealt(const RowReader& words) const {
  if (words.line() < body_line && words.cells().size() == columns.size())
    return std::vector<std::string>(words.cells().begin(), words.cells().end());
  std::vector<std::string> cells(words.starts().empty() ? 1 : columns.size());
  for (size_t word = 0; word < words.starts().size(); ++word) {
    const Stretch own = stretch_of(words, word);
    const auto gap_to = [&](const Stretch& column) {
      return static_cast<std::ptrdiff_t>(std::max(column.begin, own.begin)) -
             static_cast<std::ptrdiff_t>(std::min(column.end, own.end));
    };
    std::string& cell =
        cells[static_cast<size_t>(std::ranges::min_element(columns, {}, gap_to) - columns.begin())];
    if (!cell.empty() && is_number(cell) && is_number(words.cells()[word])) return std::nullopt;
    cell.append(cell.empty() ? "" : " ").append(words.cells()[word]);
  }
  return cells;
}

std::shared_ptr<const Alignment> find_alignment(const RowReader& words) {
  const auto [header, body] = header_and_body(words);
  if (body == 0) return nullptr;
  std::set<size_t> widths;
  for_each_row_from(words, header,
                    [&](const RowReader& row) { widths.insert(row.cells().size()); });
  if (widths.size() == 1) return nullptr;

  auto alignment = std::make_shared<Alignment>(Alignment{header, body, columns_of(words, body)});
  bool can_deal = true;
  for_each_row_from(words, header,
                    [&](const RowReader& row) { can_deal = can_deal && alignment->dealt(row); });
  if (can_deal) return alignment;
  refuse_short_rows(words, body);
  return nullptr;
}

}  // namespace lockstep

#include "formats/rows.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "formats/aligned_rows.hpp"
#include "formats/written_number.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr char no_delimiter = '\n';

/// Reads a quoted cell that opens at `at`, and leaves `at` after its closing quote.
std::string take_quoted(std::string_view text, size_t& at, size_t& line) {
  const size_t first_line = line;
  std::string cell;
  for (++at; at < text.size(); ++at) {
    if (text[at] == '"' && !text.substr(++at).starts_with('"')) return cell;
    line += text[at] == '\n' ? 1 : 0;
    cell += text[at];
  }
  throw UsageError(fmt::format("line {}: a quote is never closed", first_line));
}

std::vector<Row> split_at(std::string_view text, char delimiter, size_t line) {
  std::vector<Row> rows;
  std::vector<std::vector<size_t>> starts;
  const std::string cell_ends = {delimiter, '\n'};
  for (size_t at = 0; at < text.size(); ++at, ++line) {
    Row row{{}, line};
    size_t counted = at;
    size_t place = 0;
    if (delimiter == ' ') starts.emplace_back();
    for (;; ++at) {
      at = std::min(text.find_first_not_of(' ', at), text.size());
      place += characters_in(text.substr(counted, at - counted));
      counted = at;
      std::string cell = text.substr(at).starts_with('"') ? take_quoted(text, at, line) : "";
      const size_t end = std::min(text.find_first_of(cell_ends, at), text.size());
      cell += text.substr(at, end - at);
      at = end;
      if (!cell.empty() && delimiter == ' ') starts.back().push_back(place);
      if (!cell.empty() || delimiter != ' ' || row.cells.empty())
        row.cells.emplace_back(trim(cell));
      if (at == text.size() || text[at] == '\n') break;
    }
    rows.push_back(std::move(row));
  }
  if (delimiter == ' ') align_rows(rows, starts);
  return rows;
}

/// Judges by the last lines, since titles and headers may hold any punctuation.
char guess_delimiter(std::string_view text) {
  constexpr size_t sample_bytes = 1 << 14;
  std::string unquoted;
  bool is_quoted = false;
  for (const char letter : trim(text)) {
    if (letter == '"') is_quoted = !is_quoted;
    if (!is_quoted) unquoted += letter;
    if (unquoted.size() > 2 * sample_bytes) unquoted.erase(0, sample_bytes);
  }
  auto lines = split(unquoted, '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  lines.erase(lines.begin(), lines.begin() + std::ssize(lines) / 2);
  const auto most_lines = [&](const auto& test) {
    return 2 * std::count_if(lines.begin(), lines.end(), test) > std::ssize(lines);
  };
  // Under a header of one cell, or beside smaller numbers, the commas of 1,234.5 part no columns.
  const auto is_one_number = [](const std::string& line) {
    return plain_number(trim(line), '.').has_value();
  };
  const auto lacks_comma = [](const std::string& line) { return !contains(line, ','); };
  if (std::ranges::all_of(lines, is_one_number) &&
      (std::ranges::any_of(lines, lacks_comma) || lacks_comma(first_line(trim(text)))) &&
      std::ranges::none_of(lines,
                           [](const std::string& line) { return contains(trim(line), ' '); })) {
    return no_delimiter;
  }
  // Columns that runs of spaces set apart may have commas in their numbers.
  const auto is_aligned = [](const std::string& line) {
    const auto words = split_words(line);
    return has_text(trim(line), "  ") && std::ranges::all_of(words, [](const std::string& word) {
             return !contains(word, ',') ||
                    (word.back() != ',' && word.front() != ',' && is_number(word));
           });
  };
  const bool may_be_commas = !std::ranges::all_of(lines, is_aligned);
  for (const char delimiter : {'\t', ';', '|', ','}) {
    if (delimiter == ',' && !may_be_commas) break;
    if (most_lines([&](const std::string& line) { return contains(line, delimiter); })) {
      return delimiter;
    }
  }
  const auto has_spaced_numbers = [](const std::string& line) {
    const auto words = split_words(line);
    return words.size() > 1 && std::ranges::any_of(words, is_number);
  };
  return most_lines(has_spaced_numbers) ? ' ' : no_delimiter;
}

}  // namespace

size_t characters_in(std::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

bool Row::is_blank() const {
  return std::all_of(cells.begin(), cells.end(), [](const auto& cell) { return cell.empty(); });
}

std::vector<Row> split_rows(std::string_view text) {
  // Excel's way of naming the delimiter.
  constexpr size_t hint_bytes = 6;
  if (text.starts_with("sep=") && text.find('\n') == hint_bytes - 1) {
    return split_at(text.substr(hint_bytes), text[hint_bytes - 2], 2);
  }
  return split_at(text, guess_delimiter(text), 1);
}

}  // namespace lockstep

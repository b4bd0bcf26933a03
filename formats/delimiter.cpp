// A mark is a candidate if most of the table's lines hold it. Text in a cell may hold such a mark
// too, so two things choose among several candidates: which one the header shares with the data,
// and whether one of them only ever stands inside numbers. If neither decides, or they disagree,
// the table is refused.

#include "formats/delimiter.hpp"

#include <fmt/format.h>

#include "formats/aligned_rows.hpp"
#include "formats/written_number.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Lines = std::vector<std::string>;

/// The first lines that are not blank, without what stands in quotes.
Lines sample_of(std::string_view text) {
  constexpr size_t most_lines = 2000;
  Lines lines(1);
  bool is_quoted = false;
  for (size_t at = 0; at < text.size() && lines.size() <= most_lines; ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (text[at] != '\n') {
      lines.back() += text[at];
    } else if (!trim(lines.back()).empty()) {
      lines.emplace_back();
    } else {
      lines.back().clear();
    }
  }
  if (trim(lines.back()).empty()) lines.pop_back();
  return lines;
}

/// Under a header of one cell, or beside smaller numbers, the commas of 1,234.5 part no columns.
bool is_one_column_of_numbers(const Lines& all, std::span<const std::string> body) {
  const auto is_one_number = [](const std::string& line) {
    return plain_number(trim(line), '.') && !contains(trim(line), ' ');
  };
  const auto lacks_comma = [](const std::string& line) { return !contains(line, ','); };
  return std::ranges::all_of(body, is_one_number) &&
         (std::ranges::any_of(body, lacks_comma) || lacks_comma(all.front()));
}

/// Columns that runs of spaces set apart may have commas in their numbers.
bool is_aligned(const std::string& line) {
  return has_text(trim(line), "  ") &&
         std::ranges::all_of(split_words(line), [](const std::string& word) {
           return !contains(word, ',') ||
                  (word.back() != ',' && word.front() != ',' && is_number(word));
         });
}

char choose_among(const std::string& candidates, const Lines& all,
                  std::span<const std::string> body) {
  const auto lines_with = [&](char mark) {
    return std::ranges::count_if(all,
                                 [&](const std::string& line) { return contains(line, mark); });
  };
  const auto explains_the_others = [&](char mark) {
    return std::ranges::all_of(body, [&](const std::string& line) {
      return std::ranges::all_of(split(line, mark), [&](const std::string& cell) {
        return cell.find_first_of(candidates) == std::string::npos || is_number(trim(cell));
      });
    });
  };
  const auto most = lines_with(*std::ranges::max_element(candidates, {}, lines_with));
  std::string widest = candidates;
  std::erase_if(widest, [&](char mark) { return lines_with(mark) < most; });
  const auto clean = std::ranges::find_if(candidates, explains_the_others);
  if (clean != candidates.end() ? contains(widest, *clean) : widest.size() == 1)
    return clean != candidates.end() ? *clean : widest[0];
  const auto spelt = [](char mark) {
    return mark == '\t' ? std::string("a tab") : fmt::format("'{}'", mark);
  };
  throw UsageError(
      fmt::format("either {} or {} could part the columns of '{:.60}'; quote the cells that hold "
                  "the other, or name the separator in a first line such as sep={}",
                  spelt(candidates[0]), spelt(candidates[1]), body.back(), candidates.back()));
}

char delimiter_of(std::string_view text) {
  const Lines all = sample_of(text);
  // Titles and headers may hold any punctuation, so the later lines say what the candidates are.
  const auto body = std::span(all).subspan(all.size() / 2);
  if (all.empty() || is_one_column_of_numbers(all, body)) return no_delimiter;
  const auto most_lines = [&](const auto& test) {
    return 2 * std::ranges::count_if(body, test) > std::ssize(body);
  };
  std::string candidates = std::ranges::all_of(body, is_aligned) ? "\t;|" : "\t;|,";
  std::erase_if(candidates, [&](char mark) {
    return !most_lines([&](const std::string& line) { return contains(line, mark); });
  });
  if (!candidates.empty())
    return candidates.size() == 1 ? candidates[0] : choose_among(candidates, all, body);
  const auto has_spaced_numbers = [](const std::string& line) {
    const auto words = split_words(line);
    return words.size() > 1 && std::ranges::any_of(words, is_number);
  };
  return most_lines(has_spaced_numbers) ? ' ' : no_delimiter;
}

}  // namespace

RowReader rows_of(std::string_view text) {
  // Excel's way of naming the delimiter.
  constexpr size_t hint_bytes = 6;
  const bool has_hint = text.starts_with("sep=") && text.find('\n') == hint_bytes - 1;
  const char delimiter = has_hint ? text[hint_bytes - 2] : delimiter_of(text);
  RowReader rows(text.substr(has_hint ? hint_bytes : 0), delimiter, has_hint ? 2 : 1);
  if (delimiter == ' ') rows.align(find_alignment(rows));
  return rows;
}

}  // namespace lockstep

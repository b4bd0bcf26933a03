#include "reports/terminal/text_table.hpp"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "support/text.hpp"

namespace lockstep {

TextTable::TextTable(std::vector<std::string> headings) {
  for (auto& heading : headings) {
    is_right_aligned_.push_back(heading.starts_with('>'));
    if (is_right_aligned_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

std::string TextTable::text() const {
  std::vector<size_t> widths(is_right_aligned_.size());
  for (const auto& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - row[column].size(), ' ');
      text += (is_right_aligned_[column] ? padding + row[column] : row[column] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string format_duration(double nanoseconds) {
  if (nanoseconds < 1e3) return fmt::format("{:.4g} ns", nanoseconds);
  if (nanoseconds < 1e6) return fmt::format("{:.1f} us", nanoseconds / 1e3);
  if (nanoseconds < 1e9) return fmt::format("{:.3f} ms", nanoseconds / 1e6);
  return fmt::format("{:.2f} s", nanoseconds / 1e9);
}

std::string format_size(const std::string& digits) {
  if (!is_digits(digits) || digits.size() < 5 || digits.size() > 19) return digits;
  const std::uint64_t size = std::stoull(digits);
  return std::has_single_bit(size) ? fmt::format("2^{}", std::countr_zero(size)) : digits;
}

std::string count_of(std::uint64_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> short_labels(const std::vector<const CaseResult*>& cases,
                                      const std::vector<std::string>& left_out) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> values;
  for (const CaseResult* result : cases) {
    for (const auto& [axis, value] : result->axes) values[{result->suite, axis}].insert(value);
  }
  std::vector<std::string> labels;
  for (const CaseResult* result : cases) {
    std::vector<std::string> parts;
    for (const auto& [axis, value] : result->axes) {
      // A contract's own axes say what the problem is, so they always show.
      const bool is_contracts =
          result->size && axis != "impl" && axis != "data" && value != "auto" &&
          std::ranges::count(result->resolved, axis, &CaseResult::Values::value_type::first) == 0;
      const bool varies =
          axis == "type" || is_contracts || values[{result->suite, axis}].size() > 1;
      const bool is_implied = axis == "acc" && value == result->axis("type");
      if (!varies || is_implied || (contains(left_out, axis) && !(result->size && axis == "n")))
        continue;
      parts.push_back(fmt::format("{}={}", axis, value));
    }
    labels.push_back(result->axes.empty() ? result->id : join(parts, " "));
  }
  return labels;
}

}  // namespace lockstep

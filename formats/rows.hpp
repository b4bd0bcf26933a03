// Splits delimited text into rows, one at a time, so that a large table takes no memory of its own.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct Alignment;

inline constexpr char no_delimiter = '\n';

/// A cursor. A copy goes on from the same place, and has cells again after its own `next`.
class RowReader {
 public:
  /// A delimiter of ' ' stands for any run of spaces. `line` is the number of the text's first.
  RowReader(std::string_view text, char delimiter, size_t line = 1)
      : rest_(text), delimiter_(delimiter), next_line_(line) {}

  /// False after the last row. Throws a UsageError for a quote that is never closed.
  bool next();
  /// Unquoted and trimmed.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  /// Empty beyond the end of the row.
  [[nodiscard]] std::string_view cell(size_t index) const {
    return index < cells_.size() ? cells_[index] : std::string_view();
  }
  /// Where spaces part the cells, the place in the line at which each begins.
  [[nodiscard]] const std::vector<size_t>& starts() const { return starts_; }
  [[nodiscard]] size_t line() const { return line_; }
  [[nodiscard]] bool is_blank() const;
  [[nodiscard]] bool has_number() const;

  /// A reader of other lines of the same table.
  [[nodiscard]] RowReader on(std::string_view text, size_t line) const {
    RowReader other(text, delimiter_, line);
    other.align(alignment_);
    return other;
  }
  /// From now on words are dealt into these columns.
  void align(std::shared_ptr<const Alignment> alignment) { alignment_ = std::move(alignment); }

 private:
  std::string_view take_cell();
  void split_at_spaces();

  std::string_view rest_;
  char delimiter_;
  size_t line_ = 0;
  size_t next_line_;
  std::vector<std::string_view> cells_;
  std::vector<size_t> starts_;
  std::deque<std::string> rewritten_;  ///< the cells that are not a piece of the text
  std::shared_ptr<const Alignment> alignment_;
};

/// How many places UTF-8 text takes in a line.
size_t characters_in(std::string_view text);

}  // namespace lockstep

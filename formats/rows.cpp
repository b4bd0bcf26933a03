#include "formats/rows.hpp"

#include <fmt/format.h>

#include <utility>

#include "formats/aligned_rows.hpp"
#include "formats/written_number.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {

size_t characters_in(std::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

bool RowReader::is_blank() const { return std::ranges::all_of(cells_, &std::string_view::empty); }

bool RowReader::has_number() const { return std::ranges::any_of(cells_, is_number); }

/// Leaves the delimiter or the line's end in `rest_`.
std::string_view RowReader::take_cell() {
  const auto take_until_delimiter = [&] {
    size_t size = 0;
    while (size < rest_.size() && rest_[size] != delimiter_ && rest_[size] != '\n') ++size;
    const std::string_view cell(rest_.data(), size);
    rest_.remove_prefix(size);
    return cell;
  };
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  if (!rest_.starts_with('"')) {
    const std::string_view cell = take_until_delimiter();
    return cell.empty() || (cell.front() > ' ' && cell.back() > ' ') ? cell : trim(cell);
  }
  std::string& cell = rewritten_.emplace_back();
  // A doubled quote stands for one.
  for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
    const size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos)
      throw UsageError(fmt::format("line {}: a quote is never closed", next_line_));
    cell += rest_.substr(is_first ? 1 : 0, is_first ? end - 1 : end);
    rest_.remove_prefix(end + 1);
  }
  next_line_ += static_cast<size_t>(std::ranges::count(cell, '\n'));
  cell += take_until_delimiter();
  return trim(cell);
}

void RowReader::split_at_spaces() {
  starts_.clear();
  const char* counted = rest_.data();
  for (size_t place = 0;;) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.empty() || rest_.starts_with('\n')) break;
    place += characters_in({std::exchange(counted, rest_.data()), rest_.data()});
    starts_.push_back(place);
    cells_.push_back(take_cell());
  }
  if (alignment_ && line_ >= alignment_->header_line) {
    if (auto dealt = alignment_->dealt(*this)) {
      cells_.clear();
      for (std::string& cell : *dealt)
        cells_.emplace_back(rewritten_.emplace_back(std::move(cell)));
    }
  }
  if (cells_.empty()) cells_.emplace_back();
}

bool RowReader::next() {
  if (rest_.empty()) return false;
  line_ = next_line_;
  cells_.clear();
  if (!rewritten_.empty()) rewritten_.clear();
  if (delimiter_ == ' ') {
    split_at_spaces();
  } else {
    for (cells_.push_back(take_cell()); !rest_.empty() && rest_.front() != '\n';
         cells_.push_back(take_cell()))
      rest_.remove_prefix(1);
  }
  if (!rest_.empty()) rest_.remove_prefix(1);
  ++next_line_;
  return true;
}

}  // namespace lockstep

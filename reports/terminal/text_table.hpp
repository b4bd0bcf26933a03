// Plain text for terminals.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/report.hpp"

namespace lockstep {

class TextTable {
 public:
  /// A heading that starts with '>' makes its column right-aligned.
  explicit TextTable(std::vector<std::string> headings);
  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] bool is_empty() const { return rows_.size() == 1; }
  [[nodiscard]] std::string text() const;

 private:
  std::vector<bool> is_right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

/// Such as "12.3 us".
std::string format_duration(double nanoseconds);
/// "2^20" for a large power of two, and digits otherwise.
std::string format_size(const std::string& digits);
/// Such as "1 case" or "2 cases".
std::string count_of(std::uint64_t count, const std::string& noun);

/// For each case, "axis=value" for the axes that vary among the cases of its suite.
std::vector<std::string> short_labels(const std::vector<const CaseResult*>& cases,
                                      const std::vector<std::string>& left_out);

}  // namespace lockstep

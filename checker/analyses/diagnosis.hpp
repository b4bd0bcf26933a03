#pragma once

#include <string>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep::checker {

struct SourceLine {
  std::string file;
  u32 line = 0;  ///< 0 if unknown
  u32 column = 0;

  /// "file:line", without the folders.
  [[nodiscard]] std::string brief() const;
  /// As a compiler shows it, on lines of its own. Empty if the line is unknown.
  [[nodiscard]] std::string quoted(const std::string& caption) const;
};

/// A finding, before it is known whether it is waived or was seen before.
struct Diagnosis {
  std::string detector;
  std::string text;  ///< a headline that names the lines, then their quotes and the remedy
  std::vector<SourceLine> lines;
};

}  // namespace lockstep::checker

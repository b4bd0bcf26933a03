#pragma once

#include <array>

#include "checker/analyses/diagnosis.hpp"

namespace lockstep::checker {

/// Where the program's host code is. Taking one is cheap, and finding its lines is not.
class CallStack {
 public:
  /// `is_interrupted`: from a signal's handler, so the first address is not a return address.
  static CallStack here(bool is_interrupted = false);

  /// In the user's own files, innermost first.
  [[nodiscard]] std::vector<SourceLine> lines() const;
  /// The innermost, or an unknown line.
  [[nodiscard]] SourceLine line() const;

 private:
  std::array<u32, 8> addresses_{};  ///< in the executable, which lies low in memory
};

}  // namespace lockstep::checker

#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// Gathers what was asked for and not checked, so that every format can name it.
class Gaps {
 public:
  void add(const CaseResult& result);

  [[nodiscard]] std::uint64_t cases() const { return cases_; }
  /// A line for each suite, implementation, device and limit, with one of its reasons.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Group {
    std::uint64_t count = 0;
    std::string example;
  };

  std::map<std::pair<std::string, std::string>, Group> groups_;  ///< by subject and limit
  std::uint64_t cases_ = 0;
};

/// The report's notes, after a line for each gap.
std::vector<std::string> gaps_and_notes(const Report& report);

}  // namespace lockstep

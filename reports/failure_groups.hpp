#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// The detector, and the source lines that it blames.
std::string cause_of(const CaseResult& failure);

/// Gathers failures that share a device, suite, implementation, algorithm and cause.
class FailureGroups {
 public:
  void add(const CaseResult& failure);
  /// The largest group first. Each holds its member of least `n`.
  [[nodiscard]] std::vector<FailureGroup> list() const;

 private:
  std::map<std::vector<std::string>, FailureGroup> groups_;
};

}  // namespace lockstep

#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// The detector, and the source lines that it blames.
std::string cause_of(const CaseResult& failure);

/// Such as "scan (mine) on hip:0: race at mine.hip:7, in 12 cases".
std::string heading_of(const FailureGroup& group);

/// A report's unexpected results by cause, each with the smallest case that its run found.
std::vector<FailureGroup> failures_in(const Report& report);

/// Gathers failures that share a device, suite, implementation, algorithm and cause.
class FailureGroups {
 public:
  void add(const CaseResult& failure);
  /// A case that shrinking found, which may stand for its group, and is not counted.
  void offer(const CaseResult& failure);
  /// The largest group first. Each holds its member of least `n`.
  [[nodiscard]] std::vector<FailureGroup> list() const;

 private:
  std::map<std::vector<std::string>, FailureGroup> groups_;
};

}  // namespace lockstep

#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// Two failures have the same cause if this is the same.
std::string identity_of_cause(const CaseResult& failure);
/// The detector and the source lines that it blames, for people to read.
std::string cause_of(const CaseResult& failure);
/// Such as "scan (mine) on hip:0".
std::string subject_of(const CaseResult& result);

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

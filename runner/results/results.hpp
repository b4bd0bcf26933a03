#pragma once

#include "reports/terminal/summary.hpp"
#include "runner/plan/prepared_run.hpp"
#include "runner/results/coverage.hpp"
#include "runner/results/journal.hpp"

namespace lockstep {

/// Of a run that starts now.
RunRecord start_record(const RunRequest& request);
DeviceRecord record_of(const DeviceEntry& device, double copy_bytes_per_second);

/// A run's output folder: the journal that results go to as they come, and the reports made of it.
class Results {
 public:
  /// A report already there is kept as report.previous.json and .csv, unless the run resumes.
  explicit Results(const PreparedRun& run);

  /// The position of a device's copy ceiling, which is kept like a case.
  [[nodiscard]] size_t ceiling_position() const { return run_.plan.cases.size(); }
  [[nodiscard]] bool has(size_t target, size_t position) const {
    return journal_.has(slot_of(target, position));
  }
  [[nodiscard]] CaseResult result(size_t target, size_t position) const {
    return journal_.read(slot_of(target, position));
  }
  /// In bytes a second, or 0 if there is none.
  [[nodiscard]] double ceiling(size_t target) const;
  void record(size_t target, size_t position, const CaseResult& result);

  /// Unexpected failures, grouped by cause.
  [[nodiscard]] std::vector<FailureGroup> failures() const;
  /// Writes both reports, and returns the terminal's summary with them.
  std::pair<Summary, ReportHead> write(std::vector<FailureGroup> failures, bool is_complete);
  void draft_expectations(ExpectationsDraft draft) const;

 private:
  [[nodiscard]] size_t slot_of(size_t target, size_t position) const {
    return target * (ceiling_position() + 1) + position;
  }
  /// The cases whose status passes `wanted`, in the plan's order.
  void for_each_case(bool (*wanted)(Status), const std::function<void(CaseResult&)>& visit) const;
  /// So that a resumed run tries them again.
  void forget_doubtful_results();
  [[nodiscard]] ReportHead make_head() const;
  [[nodiscard]] std::vector<std::string> notes() const;

  const PreparedRun& run_;
  OutputFolder folder_;
  Journal journal_;
  RunRecord record_;
  RunCoverage coverage_;  ///< known once the run is complete
};

}  // namespace lockstep

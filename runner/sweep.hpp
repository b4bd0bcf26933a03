#pragma once

#include "reports/terminal/summary.hpp"
#include "runner/plan/prepared_run.hpp"

namespace lockstep {

struct Progress {
  std::string activity;
  size_t done = 0;
  size_t total = 0;
  size_t failed = 0;
};

struct Outcome {
  Summary summary;
  ReportHead head;
  /// What cut the sweep short. The reports then hold the results so far.
  std::exception_ptr stopped_by;
};

/// Runs every case on every device, shrinks the failures and writes the reports.
Outcome run_sweep(const PreparedRun& run, const std::function<void(const Progress&)>& show);

}  // namespace lockstep

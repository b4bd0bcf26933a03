// Whether a finished sweep checked everything that was asked for.
//
// A profile may hold cases that a device cannot run, and skipping those is no gap. But whatever the
// command line names must have run at least once: each kernel, plug-in, suite and device, and each
// value of `-a`, for each implementation and on each device that is named.
#pragma once

#include <set>

#include "runner/plan/prepared_run.hpp"

namespace lockstep {

struct RunCoverage {
  /// The skipped cases, by target and position, that leave something named unchecked.
  std::set<std::pair<size_t, size_t>> gaps;
  /// For each of the user's implementations that has no case to show why it did not run, a result
  /// that says so. They are on the first target.
  std::vector<CaseResult> left_out;
};

/// `status_of` is empty for a case that has no result on that target.
RunCoverage coverage_of(
    const PreparedRun& run,
    const std::function<std::optional<Status>(size_t target, size_t position)>& status_of);

}  // namespace lockstep

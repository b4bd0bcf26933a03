#pragma once

#include "runner/plan/prepared_run.hpp"

namespace lockstep {

/// Shrinks each group's smallest case, within a time budget, and saves its source and data.
void explain_failures(const PreparedRun& run, std::vector<FailureGroup>& groups);

}  // namespace lockstep

// Thresholds and values for a select, and its check.
#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// In place it is at most `n`.
u64 select_capacity(const Case& subject);

Trial select_trial(const Case& subject, const DataSource& source, const HostArray& in);

}  // namespace lockstep

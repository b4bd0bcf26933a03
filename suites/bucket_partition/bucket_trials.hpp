// Inputs and checks for each stage of a bucket partition.
#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// Columns of the count table.
u64 groups_of(const Case& subject);
/// The pivots that a case lists itself, as in `pivots=2:5`. Throws a UsageError if one does not
/// fit.
std::optional<HostArray> listed_pivots(const Case& subject);

Trial bucket_trial(const Case& subject, const HostArray& in, bool is_uniform);

}  // namespace lockstep

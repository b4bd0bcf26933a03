#pragma once

#include <map>

#include "suites/profile.hpp"

namespace lockstep {

/// Each suite's share of the `-a` requests. A suite ignores an axis that it lacks, and is left out
/// if it takes none of an axis's values. An axis or value that no suite takes is a UsageError.
std::map<const Suite*, std::vector<AxisList>> match_axes(const std::vector<AxisRequest>& requests,
                                                         const std::vector<const Suite*>& suites);

}  // namespace lockstep

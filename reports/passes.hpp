#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// Adds the samples of a later pass over the same case, and works the summary out again.
void add_pass(Timing& time, const Timing& later);

}  // namespace lockstep

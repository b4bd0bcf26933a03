#pragma once

#include "suites/profile.hpp"

namespace lockstep {

/// Complete cases that extend `base` with values from `lists`, none with a conflict. Between them
/// they hold every value, every pair of values or every combination that is possible at all. The
/// first two are chosen greedily, as in AETG (Cohen, Dalal, Fredman and Patton, 1997).
std::vector<Case> cover(const Suite& suite, const Case& base, const std::vector<AxisList>& lists,
                        Cover strength, const Exclusions& exclusions = {});

}  // namespace lockstep

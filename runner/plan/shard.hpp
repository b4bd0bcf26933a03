#pragma once

#include "reports/report.hpp"
#include "runner/plan/plan.hpp"

namespace lockstep {

/// Reads "I/N", where I is from 1 to N, and leaves only that shard's cases in the plan. They are
/// dealt out in turn, except that a case's peers go with it, to be timed in the same run.
Shard take_shard(std::string_view text, u64 seed, Plan& plan);

}  // namespace lockstep

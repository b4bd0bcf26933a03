// `--input`: which cases read the file, and how.
#pragma once

#include "formats/array_file.hpp"
#include "runner/plan/plan.hpp"
#include "runner/workers/protocol.hpp"

namespace lockstep {

/// The file as `suite` reads it. `type` is the case's, if it has one.
LoadedArray load_input(const WorkerSetup& setup, const Suite& suite,
                       std::optional<ElementType> type);

/// Points the request's cases at the file, which decides `type` and `n` unless they are given. If
/// some sweeps name `data=file`, the others are left as they are. Returns warnings.
std::vector<std::string> plan_for_input(const WorkerSetup& setup, PlanRequest& request);

}  // namespace lockstep

// `tune --kernel`: the fastest `wg` and parameters of a user's kernel, at each size.
#pragma once

#include "runner/plan/prepared_run.hpp"

namespace lockstep {

/// The cases of the run that this device takes, grouped by all but their shapes.
std::vector<std::vector<Case>> shapes_by_problem(const PreparedRun& run, const Target& target);

/// The compiler options that give a build of the user's own these values, such as "-DTILE=16".
std::string options_to_take_away(const ProviderInfo& provider, const Case& subject);

}  // namespace lockstep

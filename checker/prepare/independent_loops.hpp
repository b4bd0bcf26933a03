// Loops whose lanes neither meet nor wait for anything, which the engine may run a lane at a time.
#pragma once

#include "checker/prepare/prepared_kernel.hpp"

namespace lockstep::checker {

/// Lists them in the function, and sets Step::loop of each one's first step.
void mark_independent_loops(PreparedFunction& function, std::span<const Site> sites);

}  // namespace lockstep::checker

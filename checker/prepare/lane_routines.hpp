// Finds the loops and pure functions whose lanes neither meet nor wait for anything, which the
// engine may run a lane at a time.
#pragma once

#include "checker/prepare/prepared_kernel.hpp"

namespace lockstep::checker {

/// Lists them in the kernel's functions, given by address, and sets Step::loop and Step::callee.
void mark_lane_routines(std::map<u64, PreparedFunction>& functions, const PreparedKernel& kernel);

}  // namespace lockstep::checker

#pragma once

#include "checker/engine/scheduler.hpp"

namespace lockstep::checker {

/// A lock orders its holders in whichever turn they took it, and one turn may hide a race that
/// another shows. A sweep tries many, and a program may launch only once. So this runs a small
/// launch that has fences under other schedules, and puts the memory back each time.
void rehearse(Scheduler& scheduler, Job job);

}  // namespace lockstep::checker

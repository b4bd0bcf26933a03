// Barriers and wave operations that not all of their work-items reach.
//
// How it works. A work-item waits at a barrier or a masked wave operation until all the others
// arrive. If no work-item of the group can go on, or they wait at different barriers, they have
// diverged. This file words the findings.
//
// What it can miss: divergence on a path that this input and schedule did not take.
#pragma once

#include "checker/analyses/reporter.hpp"

namespace lockstep::checker {

/// No work-item can go on, or they wait at different barriers.
Finding diagnose_split_group(const Reporter& reporter, const WorkGroup& group);
/// A mask names a lane that waits elsewhere.
Finding diagnose_split_wave(const Reporter& reporter, const WorkGroup& group, u32 wave);
Finding diagnose_caller_left_out(const Reporter& reporter, const WorkItem& item);

}  // namespace lockstep::checker

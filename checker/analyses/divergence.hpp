// Findings for barriers and wave operations that not all of their work-items reach.
#pragma once

#include "checker/analyses/reporter.hpp"

namespace lockstep::checker {

/// No work-item can go on, or they wait at different barriers.
Finding diagnose_split_group(const Reporter& reporter, const WorkGroup& group);
/// A mask names a lane that waits elsewhere.
Finding diagnose_split_wave(const Reporter& reporter, const WorkGroup& group, u32 wave);
Finding diagnose_caller_left_out(const Reporter& reporter, const WorkItem& item);

}  // namespace lockstep::checker

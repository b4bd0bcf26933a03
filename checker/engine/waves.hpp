// The lanes of a wave run apart, and meet only for wave operations.
#pragma once

#include "checker/analyses/detectors.hpp"

namespace lockstep::checker {

/// Carries out the operation of the lanes that are furthest behind, and wakes them. Lanes that went
/// different ways so come together again where a GPU's would. False if no operation can go ahead.
bool let_lanes_meet(WorkGroup& group, u32 wave, Detectors& detectors);

}  // namespace lockstep::checker

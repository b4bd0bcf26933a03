// How a contract's outputs are judged. Integers are exact. A float passes if
//
//     |got - want| <= tolerance * (|want| + rms(want))
//
// where rms is over the output's finite items. There is no absolute tolerance, which would let
// zeros pass for small values. NaN and infinities must match in kind.
#pragma once

#include "contracts/contract.hpp"

namespace lockstep {

/// A failure's metric. Up to 1, the error is one that summing so many items in order could explain.
inline constexpr const char* rounding_metric = "serial_rounding_share";

/// The verdict's `error_bound_share` is the worst error as a share of the tolerance.
Verdict judge_outputs(const Contract& contract, const Case& subject, const HostArrays& inputs,
                      const HostArrays& expected, const HostArrays& outputs);

}  // namespace lockstep

#pragma once

#include "core/host_array.hpp"
#include "core/operators.hpp"

namespace lockstep::reference {

/// All of `in` as one value of `reduce_result_type`. No items give `empty_result_of`.
///
///     max of [NaN 1] is 1, of [NaN] is NaN, and of [] is -inf.
Scalar reduce(Op op, const HostArray& in);

}  // namespace lockstep::reference

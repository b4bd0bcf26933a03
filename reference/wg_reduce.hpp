#pragma once

#include "core/host_array.hpp"
#include "core/operators.hpp"

namespace lockstep::reference {

/// Gives every item the reduction of its group of `group_size`. The last group may be short.
///
///     add, groups of 3: [1 2 3 4 5] gives [6 6 6 9 9].
void wg_reduce(Op op, u64 group_size, const HostArray& in, const HostArray& out);

}  // namespace lockstep::reference

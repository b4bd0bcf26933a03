#pragma once

#include "core/host_array.hpp"

namespace lockstep::reference {

/// Copies the items below `threshold` to `out`, in order and as far as they fit. Returns how many
/// there are in all. Values move with their items, unless they are empty. An output may be its
/// input.
///
///     [5 1 NaN 2] below 3 gives [1 2].
u64 select(const HostArray& in, Scalar threshold, const HostArray& out,
           const HostArray& values_in = {}, const HostArray& values_out = {});

}  // namespace lockstep::reference

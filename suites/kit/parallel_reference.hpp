// The reference, run on pieces of an array at once, so that checking does not dominate. The results
// equal the reference's own, except for float sums that are not exact.
#pragma once

#include "reference/scan.hpp"

namespace lockstep {

HostArray expected_wg_reduce(Op op, u64 group_size, const HostArray& in);
HostArray expected_reduce(Op op, const HostArray& in);
HostArray expected_scan(const reference::ScanRule& rule, const HostArray& in, ElementType acc);

}  // namespace lockstep

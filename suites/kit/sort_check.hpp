// Checks of results whose order is partly free.
#pragma once

#include "reference/sort.hpp"
#include "suites/suite.hpp"

namespace lockstep {

/// The reference's result, on all cores.
HostArray sorted_copy(const HostArray& keys);

/// Where each key of a stable sort comes from, as u64, on all cores.
HostArray sorting_order(reference::SortOrder order, const HostArray& keys);

/// "out", and "values_out" if there are values, against a stable sort's. Each run of ties within a
/// tile must hold the same pairs of bits, in any order.
Verdict check_unstable(reference::SortOrder order, u64 tile, const HostArrays& expected,
                       const HostArrays& outputs);

/// Every item of `out` lies in its bucket, and together they are the items of `sorted_in`.
Verdict check_buckets(const HostArray& sorted_in, const HostArray& pivots, const HostArray& starts,
                      const HostArray& out);

/// The case's own keys. Where that is cheap, also type limits, NaNs, zeros of both signs and many
/// ties, and the trials of hard_data.hpp. `make` takes the keys.
std::vector<TrialRecipe> key_trials(const Case& subject, const Layout& layout,
                                    const DataSource& source, const std::string& key,
                                    const std::function<Trial(const HostArray&)>& make);

}  // namespace lockstep

// The stages of a bucket partition. Tables are u64, with a row of `groups` entries for each bucket,
// and group g takes the g-th run of `share` items.
//
//     pivots [2 5]: [5 1 NaN 2 4] gives starts [0 1 3 5] and buckets {1} {2 4} {5 NaN}.
#pragma once

#include <algorithm>

#include "core/host_array.hpp"

namespace lockstep::reference {

/// The number of pivots `p` for which `item < p` is false.
template <class T>
u64 bucket_of(T item, std::span<T> pivots) {
  const auto is_passed = [&](T pivot) { return !(arithmetic(item) < arithmetic(pivot)); };
  return static_cast<u64>(std::partition_point(pivots.begin(), pivots.end(), is_passed) -
                          pivots.begin());
}

void count_buckets(const HostArray& in, const HostArray& pivots, u64 share,
                   const HostArray& counts);
void bucket_offsets(const HostArray& counts, const HostArray& offsets, const HostArray& starts);
void scatter_buckets(const HostArray& in, const HostArray& pivots, u64 share,
                     const HostArray& offsets, const HostArray& out);

/// Evenly spaced ranks of a sample that skips NaN, or zeros if that leaves nothing.
void choose_pivots(const HostArray& in, const HostArray& pivots);

}  // namespace lockstep::reference

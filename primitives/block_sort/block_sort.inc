// group_sort(keys, values, count, scratch): sorts the first `count` of a group's WG * ITEMS keys.
// Work-item t holds positions t * ITEMS onward, before and after. The whole group calls it with the
// same `count`, and may use the scratch again at once.
//
// Define first: the type K, LESS(a, b), WG, ITEMS and, for pairs, HAS_VALUES as 1 and the type V.
// The algorithm is a stable merge sort, unless ALGO_BITONIC or ALGO_NETWORK is defined.
// Each file below describes its barriers.
#pragma once
#include "lockstep/rearrange.inc"

#if HAS_VALUES
#define VALUES_PARAMETER V values[ITEMS],
#define VALUES_ARGUMENT values,
#else
#define VALUES_PARAMETER
#define VALUES_ARGUMENT
#endif

#if defined(ALGO_BITONIC)
#include "lockstep/block_sort_bitonic.inc"
#elif defined(ALGO_NETWORK)
#include "lockstep/block_sort_network.inc"
#else
#include "lockstep/block_sort_merge.inc"
#endif

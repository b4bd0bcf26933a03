// wg_reduce(value, scratch): every work-item gives a value and gets the total of its group.
// Calls may follow each other on the same scratch. A macro chooses the algorithm. Those
// that the languages do differently are in wg_reduce.cl and wg_reduce.hip.
//
// Barriers: each algorithm's last one orders its reads of the scratch before the next call's
// writes. The others are described where they stand.
#pragma once
#include "lockstep/group.inc"

#if defined(ALGO_TREE)

typedef struct WgReduceScratch {
  ACC values[WG];
} WgReduceScratch;

// Folds the upper part of the live values onto the lower, until one is left.
LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, IN_LOCAL WgReduceScratch* scratch) {
  const u32 item = item_index();
  scratch->values[item] = value;
  group_barrier();  // A level's writes come before the next level's reads.
  for (u32 live = WG; live > 1; live = (live + 1) / 2) {
    const u32 partner = item + (live + 1) / 2;
    if (partner < live) scratch->values[item] = OP(scratch->values[item], scratch->values[partner]);
    group_barrier();
  }
  const ACC total = scratch->values[0];
  group_barrier();
  return total;
}

#elif defined(ALGO_WAVE)

typedef GroupScratch WgReduceScratch;

LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, IN_LOCAL WgReduceScratch* scratch) {
  const ACC total = group_reduce(value, scratch);
  group_barrier();
  return total;
}

#endif

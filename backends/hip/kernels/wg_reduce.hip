// wg_reduce(value, scratch): every work-item gives a value and gets the total of its group.
// Calls may follow each other on the same scratch. One of three algorithms is chosen by a macro.
//
// Barriers: each algorithm's last one orders its reads of the scratch before the next call's
// writes. The others are described where they stand.
#pragma once
#include "lockstep/group.hip"

#if defined(ALGO_TREE)

struct WgReduceScratch {
  ACC values[WG];
};

// Folds the upper part of the live values onto the lower, until one is left.
LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, WgReduceScratch* scratch) {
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

using WgReduceScratch = GroupScratch;

LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, WgReduceScratch* scratch) {
  const ACC total = group_reduce(value, scratch);
  group_barrier();
  return total;
}

#elif defined(ALGO_ATOMIC)

struct WgReduceScratch {
  GroupScratch group;
  ACC_WORD total;
};

// Older HIP has no signed 64-bit atomics. Flipping the sign bit maps signed order onto unsigned.
LOCKSTEP_FUNCTION ACC_WORD atomic_bias() {
#if defined(OP_IS_ADD)
  return 0;
#else
  return ACC(-1) < ACC(1) ? ACC_WORD(1) << (8 * ACC_BYTES - 1) : 0;
#endif
}

LOCKSTEP_FUNCTION void combine_atomically(ACC_WORD* total, ACC value) {
#if defined(OP_IS_ADD)
  atomicAdd(total, (ACC_WORD)value);
#elif defined(OP_IS_MIN)
  atomicMin(total, (ACC_WORD)value ^ atomic_bias());
#else
  atomicMax(total, (ACC_WORD)value ^ atomic_bias());
#endif
}

LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, WgReduceScratch* scratch) {
  if (item_index() == 0) scratch->total = (ACC_WORD)IDENTITY ^ atomic_bias();
  value = wave_reduce(value, &scratch->group);
  group_barrier();  // The total is reset before any wave adds to it.
  if (lane_index() == 0) combine_atomically(&scratch->total, value);
  group_barrier();  // Every wave has added before anyone reads.
  const ACC total = (ACC)(scratch->total ^ atomic_bias());
  group_barrier();
  return total;
}

#endif

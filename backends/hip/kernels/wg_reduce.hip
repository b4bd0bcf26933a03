// wg_reduce by atomics. wg_reduce.inc has the contract and the other algorithms.
//
// Barriers: the last one orders the reads of the total before the next call's reset.
#pragma once
#include "lockstep/vendor.hip"
// The shared files are written in the words that this defines.
#include "lockstep/wg_reduce.inc"

#if defined(ALGO_ATOMIC)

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

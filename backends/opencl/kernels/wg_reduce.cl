// wg_reduce by atomics, and by OpenCL's own functions. wg_reduce.inc has the contract and the other
// algorithms.
//
// Barriers: the last one orders the reads of the total before the next call's reset.
#pragma once
#include "lockstep/vendor.cl"
// The shared files are written in the words that this defines.
#include "lockstep/wg_reduce.inc"

#if defined(ALGO_ATOMIC)

typedef struct {
  GroupScratch group;
  ACC total;
} WgReduceScratch;

#if ACC_BYTES == 8
#define ATOMIC_OP(name) atom_##name
#else
#define ATOMIC_OP(name) atomic_##name
#endif

LOCKSTEP_FUNCTION void combine_atomically(local ACC* total, ACC value) {
#if defined(OP_IS_ADD)
  ATOMIC_OP(add)(total, value);
#elif defined(OP_IS_MIN)
  ATOMIC_OP(min)(total, value);
#else
  ATOMIC_OP(max)(total, value);
#endif
}

LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, local WgReduceScratch* scratch) {
  if (item_index() == 0) scratch->total = IDENTITY;
  value = wave_reduce(value, &scratch->group);
  group_barrier();  // The total is reset before any wave adds to it.
  if (lane_index() == 0) combine_atomically(&scratch->total, value);
  group_barrier();  // Every wave has added before anyone reads.
  const ACC total = scratch->total;
  group_barrier();
  return total;
}

#elif defined(ALGO_BUILTIN)

typedef struct {
  u32 unused;
} WgReduceScratch;

LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, local WgReduceScratch* scratch) {
#if defined(OP_IS_ADD)
  return work_group_reduce_add(value);
#elif ACC_IS_FLOAT
  // OpenCL starts these from an infinity, and leaves open what NaN does.
  const bool is_number = value == value;
#if defined(OP_IS_MIN)
  const ACC extreme = work_group_reduce_min(is_number ? value : (ACC)INFINITY);
#else
  const ACC extreme = work_group_reduce_max(is_number ? value : (ACC)-INFINITY);
#endif
  return work_group_any(is_number) ? extreme : IDENTITY;
#elif defined(OP_IS_MIN)
  return work_group_reduce_min(value);
#else
  return work_group_reduce_max(value);
#endif
}

#endif

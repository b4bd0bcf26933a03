// wg_reduce(value, scratch): every work-item gives a value and gets the total of its group.
// Calls may follow each other on the same scratch. One of four algorithms is chosen by a macro.
//
// Barriers: each algorithm's last one orders its reads of the scratch before the next call's
// writes. The others are described where they stand.
#pragma once
#include "lockstep/group.cl"

#if defined(ALGO_TREE)

typedef struct {
  ACC values[WG];
} WgReduceScratch;

// Folds the upper part of the live values onto the lower, until one is left.
LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, local WgReduceScratch* scratch) {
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

LOCKSTEP_FUNCTION ACC wg_reduce(ACC value, local WgReduceScratch* scratch) {
  const ACC total = group_reduce(value, scratch);
  group_barrier();
  return total;
}

#elif defined(ALGO_ATOMIC)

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

// OpenCL C's words for what the shared kernels in primitives/ need of any device: address
// spaces, indices, the barrier and atomic counters. vendor.cl includes this, and adds waves and
// fast paths.
#pragma once

// Before a pointer's type: the memory that it points into.
#define IN_GLOBAL global
#define IN_LOCAL local
// Before a kernel's variable that its whole group shares.
#define GROUP_LOCAL local
// Before a member that may be read 16 bytes at a time.
#define VECTOR_ALIGNED __attribute__((aligned(16)))

// Defaults, for a user's kernel that includes one of these files.
#ifndef WG_X
#define WG_X WG
#define WG_Y 1
#define WG_Z 1
#endif

LOCKSTEP_FUNCTION void group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }
// It also orders the group's accesses to global memory.
LOCKSTEP_FUNCTION void global_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
LOCKSTEP_FUNCTION u32 group_index(void) { return (u32)get_group_id(0); }
LOCKSTEP_FUNCTION u32 group_count(void) { return (u32)get_num_groups(0); }

LOCKSTEP_FUNCTION u32 item_index(void) {
  const u32 y = WG_Y > 1 ? (u32)get_local_id(1) : 0;
  const u32 z = WG_Z > 1 ? (u32)get_local_id(2) : 0;
  return (u32)get_local_id(0) + WG_X * (y + WG_Y * z);
}

LOCKSTEP_FUNCTION u32 leading_zeros(u32 word) { return clz(word); }
LOCKSTEP_FUNCTION u32 count_ones(u32 word) { return popcount(word); }

// Atomic counters. Each gives the value before.

LOCKSTEP_FUNCTION u32 local_increment(local u32* counter) { return atomic_add(counter, 1u); }
LOCKSTEP_FUNCTION u32 local_add(local u32* counter, u32 amount) {
  return atomic_add(counter, amount);
}
LOCKSTEP_FUNCTION u32 local_max(local u32* counter, u32 value) {
  return atomic_max(counter, value);
}
LOCKSTEP_FUNCTION u32 global_add(global u32* counter, u32 amount) {
  return atomic_add(counter, amount);
}
#if LOCKSTEP_ATOMICS64
LOCKSTEP_FUNCTION u64 global_add64(global u64* counter, u64 amount) {
  return atom_add(counter, amount);
}
#endif
LOCKSTEP_FUNCTION u32 global_max(global u32* counter, u32 value) {
  return atomic_max(counter, value);
}

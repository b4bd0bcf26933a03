// HIP's words for what the shared kernels in primitives/ need of any device: address spaces,
// indices, the barrier and atomic counters. vendor.hip includes this, and adds waves and fast
// paths.
#pragma once

// Before a pointer's type: the memory that it points into, which HIP's pointers do not say.
#define IN_GLOBAL
#define IN_LOCAL
// Before a kernel's variable that its whole group shares.
#define GROUP_LOCAL __shared__
// Before a member that may be read 16 bytes at a time.
#define VECTOR_ALIGNED alignas(16)

// Defaults, for a user's kernel that includes one of these files.
#ifndef WG_X
#define WG_X WG
#define WG_Y 1
#define WG_Z 1
#endif

LOCKSTEP_FUNCTION void group_barrier() { __syncthreads(); }
// It also orders the group's accesses to global memory.
LOCKSTEP_FUNCTION void global_barrier() { __syncthreads(); }
LOCKSTEP_FUNCTION u32 group_index() { return blockIdx.x; }
LOCKSTEP_FUNCTION u32 group_count() { return gridDim.x; }

LOCKSTEP_FUNCTION u32 item_index() {
  const u32 y = WG_Y > 1 ? threadIdx.y : 0;
  const u32 z = WG_Z > 1 ? threadIdx.z : 0;
  return threadIdx.x + WG_X * (y + WG_Y * z);
}

LOCKSTEP_FUNCTION u32 leading_zeros(u32 word) { return __clz(word); }
LOCKSTEP_FUNCTION u32 count_ones(u32 word) { return __popc(word); }

// Atomic counters. Each gives the value before.

LOCKSTEP_FUNCTION u32 local_increment(u32* counter) { return atomicAdd(counter, 1u); }
LOCKSTEP_FUNCTION u32 local_add(u32* counter, u32 amount) { return atomicAdd(counter, amount); }
LOCKSTEP_FUNCTION u32 local_max(u32* counter, u32 value) { return atomicMax(counter, value); }
LOCKSTEP_FUNCTION u32 global_add(u32* counter, u32 amount) { return atomicAdd(counter, amount); }
LOCKSTEP_FUNCTION u64 global_add64(u64* counter, u64 amount) { return atomicAdd(counter, amount); }
LOCKSTEP_FUNCTION u32 global_max(u32* counter, u32 value) { return atomicMax(counter, value); }

// Everything that differs between vendors, each item with a portable twin. NATIVE chooses inline
// PTX on NVIDIA and sub-groups elsewhere; without it, waves are emulated in local memory.
//
// Barriers: an emulated shuffle's first orders the writes to `lanes` before the reads, and its
// second orders the reads before the next shuffle's writes. So the whole group shuffles together.
#pragma once
#include "lockstep/dialect.cl"

#ifndef NATIVE
#define NATIVE 0
#endif

#define USES_PTX (NATIVE && LOCKSTEP_SM > 0)
#define USES_SUB_GROUPS (NATIVE && LOCKSTEP_SM == 0)

#if USES_SUB_GROUPS && defined(cl_intel_required_subgroup_size)
#define WAVE_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(WAVE_WIDTH)))
#else
#define WAVE_ATTRIBUTE
#endif
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(WG_X, WG_Y, WG_Z))) WAVE_ATTRIBUTE

// Waves.

#if USES_SUB_GROUPS
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
// Some drivers start a new sub-group with each row of the work-group.
#define MAX_WAVES ((WG_X + WAVE_WIDTH - 1) / WAVE_WIDTH * WG_Y * WG_Z)
LOCKSTEP_FUNCTION u32 wave_count(void) { return get_num_sub_groups(); }
LOCKSTEP_FUNCTION u32 wave_index(void) { return get_sub_group_id(); }
LOCKSTEP_FUNCTION u32 lane_index(void) { return get_sub_group_local_id(); }
LOCKSTEP_FUNCTION u32 lane_count(void) { return get_sub_group_size(); }
#else
#define MAX_WAVES ((WG + WAVE_WIDTH - 1) / WAVE_WIDTH)
LOCKSTEP_FUNCTION u32 wave_count(void) { return MAX_WAVES; }
LOCKSTEP_FUNCTION u32 wave_index(void) { return item_index() / WAVE_WIDTH; }
LOCKSTEP_FUNCTION u32 lane_index(void) { return item_index() % WAVE_WIDTH; }
LOCKSTEP_FUNCTION u32 lane_count(void) {
  return WG % WAVE_WIDTH != 0 && wave_index() == MAX_WAVES - 1 ? WG % WAVE_WIDTH : WAVE_WIDTH;
}
#endif

// The word of the lane `delta` below or above. Unspecified where there is no such lane.
#if USES_PTX
#define EMULATED_LANES 1
#define UNROLL_IF_CHEAP LOCKSTEP_UNROLL
LOCKSTEP_FUNCTION u32 lane_mask(void) { return 0xffffffffu >> (32 - lane_count()); }

LOCKSTEP_FUNCTION u32 shuffle_word_up(u32 word, u32 delta, local u32* lanes) {
  asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, %2;" : "+r"(word) : "r"(delta), "r"(lane_mask()));
  return word;
}

LOCKSTEP_FUNCTION u32 shuffle_word_down(u32 word, u32 delta, local u32* lanes) {
  asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, %2;"
               : "+r"(word)
               : "r"(delta), "r"(lane_mask()));
  return word;
}
#else
#if USES_SUB_GROUPS
#define EMULATED_LANES 1
#define UNROLL_IF_CHEAP LOCKSTEP_UNROLL
LOCKSTEP_FUNCTION u32 word_of_lane(u32 word, u32 lane, local u32* lanes) {
#if defined(__AMDGCN__)
  return (u32)__builtin_amdgcn_ds_bpermute((i32)(lane * 4), (i32)word);
#elif defined(cl_intel_subgroups)
  return intel_sub_group_shuffle(word, lane);
#else
  return sub_group_shuffle(word, lane);
#endif
}
#else
#define EMULATED_LANES WG
// CPU compilers take seconds over unrolled barriers, and minutes over long chains of branches.
#define UNROLL_IF_CHEAP _Pragma("unroll 1")
LOCKSTEP_FUNCTION u32 word_of_lane(u32 word, u32 lane, local u32* lanes) {
  lanes[item_index()] = word;
  group_barrier();
  word = lanes[wave_index() * WAVE_WIDTH + lane];
  group_barrier();
  return word;
}
#endif

LOCKSTEP_FUNCTION u32 shuffle_word_up(u32 word, u32 delta, local u32* lanes) {
  return word_of_lane(word, lane_index() - min(lane_index(), delta), lanes);
}

LOCKSTEP_FUNCTION u32 shuffle_word_down(u32 word, u32 delta, local u32* lanes) {
  return word_of_lane(word, min(lane_index() + delta, lane_count() - 1), lanes);
}
#endif

// The word of the lane whose index differs by `mask`. Its twin is word_sort's local memory.
#if USES_PTX && WG % WAVE_WIDTH == 0
#define HAS_XOR_SHUFFLE 1
LOCKSTEP_FUNCTION u32 shuffle_word_xor(u32 word, u32 mask) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(mask));
  return word;
}
#elif USES_SUB_GROUPS && defined(cl_intel_required_subgroup_size) && WG % WAVE_WIDTH == 0
#define HAS_XOR_SHUFFLE 1
LOCKSTEP_FUNCTION u32 shuffle_word_xor(u32 word, u32 mask) {
  return word_of_lane(word, lane_index() ^ mask, 0);
}
#else
#define HAS_XOR_SHUFFLE 0
#endif

// A wave's reduction in one instruction. Its twin is the shuffle loop of group.inc.
#if USES_PTX && LOCKSTEP_SM >= 80 && defined(OP_REDUX)
#define HAS_WAVE_REDUCE 1
LOCKSTEP_FUNCTION ACC native_wave_reduce(ACC value) {
  asm volatile("redux.sync." OP_REDUX " %0, %0, %1;" : "+r"(value) : "r"(lane_mask()));
  return value;
}
#else
#define HAS_WAVE_REDUCE 0
#endif

// From the least significant.
LOCKSTEP_FUNCTION u32 byte_of(u32 word, u32 index) { return word >> 8 * index & 255; }

#if USES_PTX
// A factor of 1 that the compiler cannot see keeps arithmetic on the multiplier, which is idle.
LOCKSTEP_FUNCTION u32 hidden_one(void) {
  u32 units;
  asm("mov.u32 %0, %%nsmid;" : "=r"(units));
  return min(units, 1u);
}

// Whichever of `a` and `b` is not `known`.
LOCKSTEP_FUNCTION u32 other_word(u32 a, u32 b, u32 known) {
  const u32 one = hidden_one();
  asm("mad.lo.u32 %0, %0, %1, %2;" : "+r"(a) : "r"(one), "r"(b));
  asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(a) : "r"(known), "r"(0 - one));
  return a;
}
#else
LOCKSTEP_FUNCTION u32 other_word(u32 a, u32 b, u32 known) { return a + b - known; }
#endif

// Lanes that raise one counter queue for it. Where `wave_agrees` on a word, it is faster for the
// whole wave to call `increment_together`, in which one lane acts for all that share its counter.
#if USES_PTX && LOCKSTEP_SM >= 70 && WG % WAVE_WIDTH == 0
LOCKSTEP_FUNCTION bool wave_agrees(u32 word) {
  u32 lanes;
  asm volatile("match.all.sync.b32 %0, %1, -1;" : "=r"(lanes) : "r"(word));
  return lanes != 0;
}

LOCKSTEP_FUNCTION u32 increment_together(local u32* counters, u32 index) {
  u32 lanes;
  asm volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(lanes) : "r"(index));
  const u32 leader = 31 - leading_zeros(lanes);
  u32 first = lane_index() == leader ? local_add(counters + index, popcount(lanes)) : 0;
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(first) : "r"(leader));
  return first + popcount(lanes & ((1u << lane_index()) - 1));
}
#else
LOCKSTEP_FUNCTION bool wave_agrees(u32 word) { return false; }
LOCKSTEP_FUNCTION u32 increment_together(local u32* counters, u32 index) {
  return local_increment(counters + index);
}
#endif

// The lanes of a whole wave that hold the same byte. Its twin is radix_tile's local memory.
#define HAS_WAVE_MATCH (USES_PTX && LOCKSTEP_SM >= 70 && WG % WAVE_WIDTH == 0)
#if HAS_WAVE_MATCH
typedef u32 Lanes;
LOCKSTEP_FUNCTION u32 count_lanes(Lanes lanes) { return count_ones(lanes); }
LOCKSTEP_FUNCTION void wave_barrier(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }

LOCKSTEP_FUNCTION Lanes lanes_where(bool holds) {
  u32 votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "=r"(votes)
               : "r"((u32)holds));
  return votes;
}

// A vote for each bit is faster than match.any, unless the bytes are few.
LOCKSTEP_FUNCTION Lanes lanes_with_same_byte(u32 byte) {
  Lanes lanes = 0xffffffffu;
  LOCKSTEP_UNROLL
  for (u32 bit = 1; bit < 256; bit *= 2) {
    // A lane without the bit inverts the votes, as -votes - 1.
    u32 votes;
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
        "@!p mad.lo.u32 %0, %0, %2, %2; }"
        : "=r"(votes)
        : "r"(byte & bit), "r"(0 - hidden_one()));
    lanes &= votes;
  }
  return lanes;
}
#endif

// Atomic words between groups. Relaxed order is enough: each word carries its own status. On
// NVIDIA, polling by read-modify-write is faster than by loads, unless the tiles are few.

#if LOCKSTEP_ATOMICS64
#if USES_PTX && LOCKSTEP_SM >= 70 && FEW_TILES
LOCKSTEP_FUNCTION u64 load_word(global u64* word) { return *(volatile global u64*)word; }
#else
LOCKSTEP_FUNCTION u64 load_word(global u64* word) { return atom_add(word, (u64)0); }
#endif
LOCKSTEP_FUNCTION void store_word(global u64* word, u64 value) { atom_xchg(word, value); }
// Gives the word before.
LOCKSTEP_FUNCTION u64 exchange_word(global u64* word, u64 value) { return atom_xchg(word, value); }
#endif

// The same for 32 bits, of which a whole group polls many at once.
#if USES_PTX
LOCKSTEP_FUNCTION u32 load_count(global u32* word) { return *(volatile global u32*)word; }
LOCKSTEP_FUNCTION void store_count(global u32* word, u32 value) {
  *(volatile global u32*)word = value;
}
#else
LOCKSTEP_FUNCTION u32 load_count(global u32* word) { return atomic_add(word, 0u); }
LOCKSTEP_FUNCTION void store_count(global u32* word, u32 value) { atomic_xchg(word, value); }
#endif

// Makes the next atomic word a release, and the last one an acquire. NVIDIA's mem_fence reaches
// only the group, and OpenCL 1.x has no other.
LOCKSTEP_FUNCTION void device_fence(void) {
#if LOCKSTEP_SM >= 70
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#elif LOCKSTEP_SM > 0
  asm volatile("membar.gl;" ::: "memory");
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

// Hints that never change a result.

// Oclgrind loses track of which bytes are initialised when a vector is reinterpreted.
#ifdef LOCKSTEP_OCLGRIND
typedef struct {
  u32 x, y, z, w;
} __attribute__((aligned(16))) FourWords;
#define uint4 FourWords
#endif

// With STREAMING, these mark their cache lines as the first to go.
#if USES_PTX && STREAMING
LOCKSTEP_FUNCTION uint4 load_once(global const uint4* from) {
  u32 x, y, z, w;
  asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "l"(from));
  return (uint4)(x, y, z, w);
}

LOCKSTEP_FUNCTION void store_once(global uint4* to, uint4 words) {
  asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
               : "memory");
}

// Nothing may write these words in the same launch, so the compiler can merge repeated loads.
LOCKSTEP_FUNCTION u32 load32_once(global const u32* from) {
  u32 word;
  asm("ld.global.cs.u32 %0, [%1];" : "=r"(word) : "l"(from));
  return word;
}

LOCKSTEP_FUNCTION u64 load64_once(global const u64* from) {
  u64 word;
  asm("ld.global.cs.u64 %0, [%1];" : "=l"(word) : "l"(from));
  return word;
}

// Nothing may read it in the same launch.
LOCKSTEP_FUNCTION void store64_once(global u64* to, u64 word) {
  asm volatile("st.global.cs.u64 [%0], %1;" : : "l"(to), "l"(word));
}
#else
LOCKSTEP_FUNCTION uint4 load_once(global const uint4* from) { return *from; }
LOCKSTEP_FUNCTION void store_once(global uint4* to, uint4 words) { *to = words; }
LOCKSTEP_FUNCTION u32 load32_once(global const u32* from) { return *from; }
LOCKSTEP_FUNCTION u64 load64_once(global const u64* from) { return *from; }
LOCKSTEP_FUNCTION void store64_once(global u64* to, u64 word) { *to = word; }
#endif

// Both return their argument, and hide it from the optimiser in order to save registers. Whatever
// was derived from a word before force_recompute is computed again after it, and need not be kept.
// After keep_packed, a word that holds several small fields stays one register.
#if USES_PTX
LOCKSTEP_FUNCTION u32 force_recompute(u32 word) { return word * hidden_one(); }

LOCKSTEP_FUNCTION u32 keep_packed(u32 word) {
  asm volatile("" : "+r"(word));
  return word;
}
#else
LOCKSTEP_FUNCTION u32 force_recompute(u32 word) { return word; }
LOCKSTEP_FUNCTION u32 keep_packed(u32 word) { return word; }
#endif

// The group asks for `bytes` to be brought into the last-level cache.
LOCKSTEP_FUNCTION void group_prefetch(global const u8* from, u32 bytes) {
#if USES_PTX
  for (u32 line = item_index() * 128; line < bytes; line += WG * 128) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(from + line));
  }
#endif
}

// An in-order OpenCL queue never overlaps launches.
LOCKSTEP_FUNCTION void allow_next_launch(void) {}
LOCKSTEP_FUNCTION void await_previous_launch(void) {}

// Ends a kernel that has an early return. Without it, PoCL 3.1 takes the kernel's last branch for
// that return's, and has every work-item follow the first.
LOCKSTEP_FUNCTION void end_with_early_return(void) {
  if (!USES_PTX) group_barrier();
}

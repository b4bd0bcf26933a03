// Everything that differs between vendors, each item with a portable twin. NATIVE chooses wave
// operations, and inline PTX on NVIDIA; without it, waves are emulated in shared memory.
//
// Barriers: an emulated shuffle's first orders the writes to `lanes` before the reads, and its
// second orders the reads before the next shuffle's writes. So the whole group shuffles together.
#pragma once
#include "lockstep/dialect.hip"

#ifndef NATIVE
#define NATIVE 0
#endif

#define USES_PTX (NATIVE && LOCKSTEP_SM > 0)
#define USES_AMD (NATIVE && LOCKSTEP_SM == 0)

// RESIDENT_GROUPS caps the registers, so that this many groups fit a compute unit.
#if USES_PTX && defined(RESIDENT_GROUPS)
#define GROUP_KERNEL extern "C" __global__ __launch_bounds__(WG, RESIDENT_GROUPS)
#else
#define GROUP_KERNEL extern "C" __global__ __launch_bounds__(WG)
#endif

// Waves.

#define MAX_WAVES ((WG + WAVE_WIDTH - 1) / WAVE_WIDTH)
LOCKSTEP_FUNCTION u32 wave_count() { return MAX_WAVES; }
LOCKSTEP_FUNCTION u32 wave_index() { return item_index() / WAVE_WIDTH; }
LOCKSTEP_FUNCTION u32 lane_index() { return item_index() % WAVE_WIDTH; }
LOCKSTEP_FUNCTION u32 lane_count() {
  return WG % WAVE_WIDTH != 0 && wave_index() == MAX_WAVES - 1 ? WG % WAVE_WIDTH : WAVE_WIDTH;
}

// The word of the lane `delta` below or above. Unspecified where there is no such lane.
#define UNROLL_IF_CHEAP LOCKSTEP_UNROLL
#if NATIVE
#define EMULATED_LANES 1
LOCKSTEP_FUNCTION u32 shuffle_word_up(u32 word, u32 delta, u32*) { return __shfl_up(word, delta); }

LOCKSTEP_FUNCTION u32 shuffle_word_down(u32 word, u32 delta, u32*) {
  return __shfl_down(word, delta);
}
#else
#define EMULATED_LANES WG
LOCKSTEP_FUNCTION u32 word_of_lane(u32 word, u32 lane, u32* lanes) {
  lanes[item_index()] = word;
  group_barrier();
  word = lanes[wave_index() * WAVE_WIDTH + lane];
  group_barrier();
  return word;
}

LOCKSTEP_FUNCTION u32 shuffle_word_up(u32 word, u32 delta, u32* lanes) {
  return word_of_lane(word, lane_index() - min(lane_index(), delta), lanes);
}

LOCKSTEP_FUNCTION u32 shuffle_word_down(u32 word, u32 delta, u32* lanes) {
  return word_of_lane(word, min(lane_index() + delta, lane_count() - 1), lanes);
}
#endif

// The word of the lane whose index differs by `mask`. Its twin is word_sort's shared memory.
#define HAS_XOR_SHUFFLE (NATIVE && WG % WAVE_WIDTH == 0)
#if HAS_XOR_SHUFFLE
LOCKSTEP_FUNCTION u32 shuffle_word_xor(u32 word, u32 mask) { return __shfl_xor(word, (int)mask); }
#endif

// A wave's reduction in one instruction. Its twin is the shuffle loop of group.inc.
#if USES_PTX && LOCKSTEP_SM >= 80 && defined(OP_REDUX)
#define HAS_WAVE_REDUCE 1
LOCKSTEP_FUNCTION ACC native_wave_reduce(ACC value) {
  asm volatile("redux.sync." OP_REDUX " %0, %0, %1;" : "+r"(value) : "r"(lockstep_lane_mask()));
  return value;
}
#else
#define HAS_WAVE_REDUCE 0
#endif

#if USES_PTX
// A factor of 1 that the compiler cannot see keeps arithmetic on the multiplier, which is idle.
LOCKSTEP_FUNCTION u32 hidden_one() {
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

// From the least significant.
LOCKSTEP_FUNCTION u32 byte_of(u32 word, u32 index) {
  asm("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(index | 0x4440));
  return word;
}
#else
LOCKSTEP_FUNCTION u32 other_word(u32 a, u32 b, u32 known) { return a + b - known; }
LOCKSTEP_FUNCTION u32 byte_of(u32 word, u32 index) { return word >> 8 * index & 255; }
#endif

// Lanes that raise one counter queue for it. Where `wave_agrees` on a word, it is faster for the
// whole wave to call `increment_together`, in which one lane acts for all that share its counter.
#if USES_PTX && LOCKSTEP_SM >= 70 && WG % WAVE_WIDTH == 0
LOCKSTEP_FUNCTION bool wave_agrees(u32 word) {
  u32 lanes;
  asm volatile("match.all.sync.b32 %0, %1, -1;" : "=r"(lanes) : "r"(word));
  return lanes != 0;
}

LOCKSTEP_FUNCTION u32 increment_together(u32* counters, u32 index) {
  u32 lanes;
  asm volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(lanes) : "r"(index));
  const u32 leader = 31 - leading_zeros(lanes);
  u32 first = lane_index() == leader ? local_add(counters + index, __popc(lanes)) : 0;
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(first) : "r"(leader));
  return first + __popc(lanes & ((1u << lane_index()) - 1));
}
#else
LOCKSTEP_FUNCTION bool wave_agrees(u32) { return false; }
LOCKSTEP_FUNCTION u32 increment_together(u32* counters, u32 index) {
  return local_increment(counters + index);
}
#endif

// The lanes of a whole wave that hold the same byte. Its twin is radix_tile's local memory.
#define HAS_WAVE_MATCH (NATIVE && WG % WAVE_WIDTH == 0)
#if HAS_WAVE_MATCH && USES_PTX
typedef u32 Lanes;
LOCKSTEP_FUNCTION u32 count_lanes(Lanes lanes) { return count_ones(lanes); }
LOCKSTEP_FUNCTION void wave_barrier() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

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
#elif HAS_WAVE_MATCH
typedef u64 Lanes;
LOCKSTEP_FUNCTION u32 count_lanes(Lanes lanes) { return __popcll(lanes); }
LOCKSTEP_FUNCTION void wave_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

LOCKSTEP_FUNCTION Lanes lanes_where(bool holds) { return __ballot(holds); }

LOCKSTEP_FUNCTION Lanes lanes_with_same_byte(u32 byte) {
  Lanes lanes = ~(Lanes)0 >> (64 - WAVE_WIDTH);
  LOCKSTEP_UNROLL
  for (u32 bit = 1; bit < 256; bit *= 2) {
    const Lanes votes = __ballot((byte & bit) != 0);
    lanes &= (byte & bit) != 0 ? votes : ~votes;
  }
  return lanes;
}
#endif

// Atomic words between groups. Relaxed order is enough: each word carries its own status. On
// NVIDIA, polling by read-modify-write is faster than by loads, unless the tiles are few.

#if USES_AMD
LOCKSTEP_FUNCTION u64 load_word(u64* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

LOCKSTEP_FUNCTION void store_word(u64* word, u64 value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
#else
#if USES_PTX && LOCKSTEP_SM >= 70 && FEW_TILES
LOCKSTEP_FUNCTION u64 load_word(u64* word) { return *(volatile u64*)word; }
#else
LOCKSTEP_FUNCTION u64 load_word(u64* word) { return atomicAdd(word, (u64)0); }
#endif
LOCKSTEP_FUNCTION void store_word(u64* word, u64 value) { atomicExch(word, value); }
#endif

// Gives the word before.
LOCKSTEP_FUNCTION u64 exchange_word(u64* word, u64 value) { return atomicExch(word, value); }

// The same for 32 bits, of which a whole group polls many at once.
#if USES_PTX
LOCKSTEP_FUNCTION u32 load_count(u32* word) { return *(volatile u32*)word; }
LOCKSTEP_FUNCTION void store_count(u32* word, u32 value) { *(volatile u32*)word = value; }
#elif USES_AMD
LOCKSTEP_FUNCTION u32 load_count(u32* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
LOCKSTEP_FUNCTION void store_count(u32* word, u32 value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
#else
LOCKSTEP_FUNCTION u32 load_count(u32* word) { return atomicAdd(word, 0u); }
LOCKSTEP_FUNCTION void store_count(u32* word, u32 value) { atomicExch(word, value); }
#endif

// Makes the next atomic word a release, and the last one an acquire.
#if USES_PTX && LOCKSTEP_SM >= 70
LOCKSTEP_FUNCTION void device_fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
#else
LOCKSTEP_FUNCTION void device_fence() { __threadfence(); }
#endif

// Hints that never change a result.

// With STREAMING, these mark their cache lines as the first to go.
#if USES_PTX && STREAMING
LOCKSTEP_FUNCTION uint4 load_once(const uint4* from) {
  uint4 words;
  asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(from));
  return words;
}

LOCKSTEP_FUNCTION void store_once(uint4* to, uint4 words) {
  asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
               : "memory");
}

// Nothing may write these words in the same launch, so the compiler can merge repeated loads.
LOCKSTEP_FUNCTION u32 load32_once(const u32* from) {
  u32 word;
  asm("ld.global.cs.u32 %0, [%1];" : "=r"(word) : "l"(from));
  return word;
}

LOCKSTEP_FUNCTION u64 load64_once(const u64* from) {
  u64 word;
  asm("ld.global.cs.u64 %0, [%1];" : "=l"(word) : "l"(from));
  return word;
}

// Nothing may read it in the same launch.
LOCKSTEP_FUNCTION void store64_once(u64* to, u64 word) {
  asm volatile("st.global.cs.u64 [%0], %1;" : : "l"(to), "l"(word));
}
#else
LOCKSTEP_FUNCTION uint4 load_once(const uint4* from) { return *from; }
LOCKSTEP_FUNCTION void store_once(uint4* to, uint4 words) { *to = words; }
LOCKSTEP_FUNCTION u32 load32_once(const u32* from) { return *from; }
LOCKSTEP_FUNCTION u64 load64_once(const u64* from) { return *from; }
LOCKSTEP_FUNCTION void store64_once(u64* to, u64 word) { *to = word; }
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
LOCKSTEP_FUNCTION void group_prefetch(const u8* from, u32 bytes) {
#if USES_PTX
  for (u32 line = item_index() * 128; line < bytes; line += WG * 128) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(from + line));
  }
#endif
}

// The two ends of Launch::overlaps_previous, which plans set on the native path only.
#if USES_PTX && LOCKSTEP_SM >= 90
LOCKSTEP_FUNCTION void allow_next_launch() { asm volatile("griddepcontrol.launch_dependents;"); }
LOCKSTEP_FUNCTION void await_previous_launch() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
#else
LOCKSTEP_FUNCTION void allow_next_launch() {}
LOCKSTEP_FUNCTION void await_previous_launch() {}
#endif

// Ends a kernel that has an early return. Only OpenCL needs it.
LOCKSTEP_FUNCTION void end_with_early_return() {}

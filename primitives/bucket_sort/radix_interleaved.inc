// Between its first pass and its last, a large sort of 32-bit pairs keeps each key beside its
// value. A digit's run is then twice as long, and memory takes long runs faster.
//
// Barriers: in swap_keys_for_values, the first orders the keys' reads before the values' writes,
// and the second those before their reads.
#pragma once
#include "lockstep/radix_ruler.inc"
#include "lockstep/radix_stage.inc"

// The first `part` pairs lie in `first`, as many again in `second`, and the others in `rest`. No
// tile lies in two.
typedef struct InterleavedPairs {
  IN_GLOBAL uint2* first;
  IN_GLOBAL uint2* second;
  IN_GLOBAL uint2* rest;
  ACC part;
} InterleavedPairs;

LOCKSTEP_FUNCTION IN_GLOBAL uint2* pair_at(InterleavedPairs pairs, ACC index) {
  const bool is_first = index < pairs.part;
  const bool is_second = index < 2 * pairs.part;
  return (is_first    ? pairs.first
          : is_second ? pairs.second
                      : pairs.rest) +
         (index - (is_first    ? 0
                   : is_second ? pairs.part
                               : 2 * pairs.part));
}

LOCKSTEP_FUNCTION IN_GLOBAL uint2* first_aligned_pair(IN_GLOBAL u32* words) {
  return (IN_GLOBAL uint2*)(words + (size_t)words / sizeof(u32) % 2);
}

// `spare` holds all `n` pairs. The two outputs hold whole tiles of them, and leave at most two
// tiles for the room that follows in `spare`.
typedef struct PairSpace {
  IN_GLOBAL u32* out;
  IN_GLOBAL u32* values_out;
  IN_GLOBAL u32* spare;
  u64 n;
} PairSpace;

// Called at each use, since no register is free to keep the result.
LOCKSTEP_FUNCTION InterleavedPairs interleaved_in(bool is_out, PairSpace room) {
  const InterleavedPairs pairs = {first_aligned_pair(room.out), first_aligned_pair(room.values_out),
                                  (IN_GLOBAL uint2*)room.spare + (is_out ? room.n : 0),
                                  (ACC)(is_out ? (room.n - 1) / (2 * TILE) * TILE : 0)};
  return pairs;
}

LOCKSTEP_FUNCTION bool reads_interleaved(u32 step) {
  return INTERLEAVES_PAIRS && (step & STEP_READS_IN) == 0;
}

// A tile's first key: among the pairs, or else in `from`.
LOCKSTEP_FUNCTION IN_GLOBAL const K* keys_of(u64 tile, u32 step, IN_GLOBAL const K* from,
                                             PairSpace room) {
  if (!reads_interleaved(step)) return from + tile * TILE;
  return (IN_GLOBAL const K*)pair_at(interleaved_in((step & STEP_WRITES_OUT) == 0, room),
                                     (ACC)(tile * TILE));
}

#if INTERLEAVES_PAIRS
// The stage holds the tile's keys in order. It has no room for the values beside them.
LOCKSTEP_FUNCTION void swap_keys_for_values(WORD words[ITEMS], const V values[ITEMS],
                                            Places* places, IN_LOCAL WORD* stage) {
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) words[held] = stage[held * WG + item_index()];
  group_barrier();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    // Or the places would be unpacked while the keys and values need every register.
    places->words[held / PLACES_PER_WORD] = keep_packed(places->words[held / PLACES_PER_WORD]);
    stage[place_of(held, places)] = values[held];
  }
  group_barrier();
}

LOCKSTEP_FUNCTION void store_interleaved(const WORD words[ITEMS], u32 count, Ruler ruler, u32 pass,
                                         IN_LOCAL const ACC* shifts, IN_LOCAL const WORD* stage,
                                         InterleavedPairs to) {
  const u32 first_at = force_recompute(item_index());
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 at = held * WG + first_at;
    if (at >= count) continue;
    uint2 pair;
    pair.x = FROM_WORD(words[held]);
    pair.y = stage[at];
    *pair_at(to, (ACC)(shifts[digit_on(ruler, words[held], pass)] + at)) = pair;
  }
}
#endif

// The local memory in which a pass orders its tile. A larger tile writes longer runs, which memory
// takes faster. With SHARES_STAGE, it has no room beside the cursors, and the keys wait in their
// work-items until all places are taken.
//
// Barriers: the one in finish_stage orders the last use of the cursors before the keys' writes.
#pragma once
#include "lockstep/radix_tile.inc"

#if SHARES_STAGE
typedef union Workspace {
#else
typedef struct Workspace {
#endif
  STAGED stage[TILE];
  Cursors cursors;
} Workspace;

// Where a work-item's keys stand in the stage. Two share a word where registers are short.
#define PLACES_PER_WORD (SHARES_STAGE && TILE <= 1 << 16 ? 2 : 1)
typedef struct Places {
  u32 words[(ITEMS + PLACES_PER_WORD - 1) / PLACES_PER_WORD];
} Places;

LOCKSTEP_FUNCTION u32 place_of(u32 held, const Places* places) {
  return PLACES_PER_WORD == 1 ? places->words[held]
                              : places->words[held / 2] >> held % 2 * 16 & 0xffff;
}

// Until a key has its place, its digit may wait there.
LOCKSTEP_FUNCTION void keep_digit(u32 digit, u32 held, Places* digits) {
  u32* own = digits->words + held / PLACES_PER_WORD;
  *own = held % PLACES_PER_WORD == 0 ? digit : keep_packed(*own + (digit << 16));
}

LOCKSTEP_FUNCTION void put_word(WORD word, u32 held, u32 place, Places* places,
                                IN_LOCAL WORD* stage) {
  if (!SHARES_STAGE) stage[place] = word;
  u32* own = places->words + held / PLACES_PER_WORD;
  *own = held % PLACES_PER_WORD == 0 ? place : keep_packed(*own + (place << 16));
}

LOCKSTEP_FUNCTION void finish_stage(const WORD words[ITEMS], const Places* places,
                                    IN_LOCAL WORD* stage) {
  if (!SHARES_STAGE) return;
  group_barrier();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) stage[place_of(held, places)] = words[held];
}

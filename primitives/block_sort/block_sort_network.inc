// A stable sort in registers, for keys that map one-to-one onto unsigned words in their order:
// define the type WORD, TO_WORD(key), FROM_WORD(word) and KEY_BITS. ITEMS is a power of two.
// Positions from `count` on get the largest key, and stay last since the sort is stable.
//
// Keys alone go straight through the network of word_sort. For pairs the network sorts 32-bit words
// of a digit of the key above its position, and keys and values then follow. One pass on the top
// digit and two rounds of swaps nearly always finish. If they do not, passes from the lowest digit
// up do.
//
// Barriers: in is_tile_sorted, the first orders the reset and the last keys before their use, the
// second the votes before their count, and the third frees the scratch.
#pragma once

#if HAS_VALUES
typedef u32 SORTED;
#else
typedef WORD SORTED;
#endif
#include "lockstep/word_sort.inc"

typedef union GroupSortScratch {
  K keys[PADDED_TILE];
  SORTED words[WG * ITEMS];
#if HAS_VALUES
  V values[PADDED_TILE];
  struct {
    K last_keys[WG];
    u32 unsorted;
  } check;
#endif
} GroupSortScratch;

#define LARGEST_KEY FROM_WORD(~(WORD)0 >> (8 * sizeof(WORD) - KEY_BITS))

#if HAS_VALUES
#include "lockstep/block_sort_neighbours.inc"

#define POSITION_BITS (WG * ITEMS <= 1 << 11 ? 11 : WG * ITEMS <= 1 << 13 ? 13 : 20)
#define DIGIT_BITS (32 - POSITION_BITS)
#define TOP_SHIFT (KEY_BITS > DIGIT_BITS ? KEY_BITS - DIGIT_BITS : 0)

LOCKSTEP_FUNCTION bool is_tile_sorted(const K keys[ITEMS], IN_LOCAL GroupSortScratch* scratch) {
  if (item_index() == 0) scratch->check.unsorted = 0;
  scratch->check.last_keys[item_index()] = keys[ITEMS - 1];
  group_barrier();
  bool descends = item_index() > 0 && LESS(keys[0], scratch->check.last_keys[item_index() - 1]);
  LOCKSTEP_UNROLL
  for (u32 held = 1; held < ITEMS; ++held) descends |= LESS(keys[held], keys[held - 1]);
  if (descends) local_increment(&scratch->check.unsorted);
  group_barrier();
  const bool is_sorted = scratch->check.unsorted == 0;
  group_barrier();
  return is_sorted;
}

LOCKSTEP_FUNCTION void sort_on_digit(K keys[ITEMS], V values[ITEMS], u32 shift,
                                     IN_LOCAL GroupSortScratch* scratch) {
  u32 words[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    words[held] = (u32)(TO_WORD(keys[held]) >> shift) << POSITION_BITS | BLOCKED(held);
  }
  sort_words(words, scratch->words);
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) words[held] &= (1u << POSITION_BITS) - 1;
  REARRANGE(keys, scratch->keys, BLOCKED(held), words[held]);
  REARRANGE(values, scratch->values, BLOCKED(held), words[held]);
}
#endif

LOCKSTEP_FUNCTION void group_sort(K keys[ITEMS], VALUES_PARAMETER u32 count,
                                  IN_LOCAL GroupSortScratch* scratch) {
  if (count < WG * ITEMS) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if (BLOCKED(held) >= count) keys[held] = LARGEST_KEY;
    }
  }
#if HAS_VALUES
  bool is_sorted = false;
#pragma unroll 1
  for (u32 pass = 0; !is_sorted; ++pass) {
    const u32 shift = pass == 0 ? TOP_SHIFT : min((pass - 1) * DIGIT_BITS, (u32)TOP_SHIFT);
    sort_on_digit(keys, values, shift, scratch);
    if (pass == 0) swap_neighbours(keys, values, WG * ITEMS);
    is_sorted = is_tile_sorted(keys, scratch);
  }
#else
  WORD words[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) words[held] = TO_WORD(keys[held]);
  sort_words(words, scratch->words);
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) keys[held] = FROM_WORD(words[held]);
#endif
}

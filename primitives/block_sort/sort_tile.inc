// Sorts up to WG * ITEMS keys of global memory with group_sort. Global accesses are striped, so
// that a wave's are contiguous. The barriers are those of REARRANGE and group_sort.
#pragma once
#include "lockstep/block_sort.inc"

#define LOAD_STRIPED(items, from, count, padding)                                  \
  do {                                                                             \
    const i32 left = (i32)(count) - (i32)item_index();                             \
    LOCKSTEP_UNROLL                                                                \
    for (i32 held = 0; held < ITEMS; ++held) {                                     \
      items[held] = held * WG < left ? (from + item_index())[held * WG] : padding; \
    }                                                                              \
  } while (0)

#define STORE_STRIPED(items, to, count)                                   \
  do {                                                                    \
    const i32 left = (i32)(count) - (i32)item_index();                    \
    LOCKSTEP_UNROLL                                                       \
    for (i32 held = 0; held < ITEMS; ++held) {                            \
      if (held * WG < left) (to + item_index())[held * WG] = items[held]; \
    }                                                                     \
  } while (0)

#if HAS_VALUES
LOCKSTEP_FUNCTION void sort_tile(IN_GLOBAL const K* in, IN_GLOBAL K* out,
                                 IN_GLOBAL const V* values_in, IN_GLOBAL V* values_out, u32 count,
                                 IN_LOCAL GroupSortScratch* scratch) {
  K keys[ITEMS];
  V values[ITEMS];
  LOAD_STRIPED(keys, in, count, 0);
  LOAD_STRIPED(values, values_in, count, 0);
  REARRANGE(keys, scratch->keys, STRIPED(held), BLOCKED(held));
  REARRANGE(values, scratch->values, STRIPED(held), BLOCKED(held));
  group_sort(keys, values, count, scratch);
  REARRANGE(keys, scratch->keys, BLOCKED(held), STRIPED(held));
  STORE_STRIPED(keys, out, count);
  REARRANGE(values, scratch->values, BLOCKED(held), STRIPED(held));
  STORE_STRIPED(values, values_out, count);
}
#else
// `out` may be `in`.
LOCKSTEP_FUNCTION void sort_tile(IN_GLOBAL const K* in, IN_GLOBAL K* out, u32 count,
                                 IN_LOCAL GroupSortScratch* scratch) {
  K keys[ITEMS];
#if defined(ALGO_NETWORK)
  // Its ties are identical, so where a key starts does not matter.
  LOAD_STRIPED(keys, in, count, LARGEST_KEY);
  group_sort(keys, WG * ITEMS, scratch);
#else
  LOAD_STRIPED(keys, in, count, 0);
  REARRANGE(keys, scratch->keys, STRIPED(held), BLOCKED(held));
  group_sort(keys, count, scratch);
#endif
  REARRANGE(keys, scratch->keys, BLOCKED(held), STRIPED(held));
  STORE_STRIPED(keys, out, count);
}
#endif

// A bitonic sort in local memory, for any comparator and any shape. It is not stable. Every
// comparison sends the larger key up, so those with a position from `count` on are left out, and
// nothing is padded.
//
// Barriers: one before each step orders the previous writes before its reads. The last frees the
// scratch.
#pragma once

typedef struct GroupSortScratch {
  K keys[PADDED_TILE];
#if HAS_VALUES
  V values[PADDED_TILE];
#endif
} GroupSortScratch;

LOCKSTEP_FUNCTION void order_positions(u32 low, u32 high, IN_LOCAL GroupSortScratch* scratch) {
  const K low_key = scratch->keys[PADDED(low)];
  const K high_key = scratch->keys[PADDED(high)];
  if (!(LESS(high_key, low_key))) return;
  scratch->keys[PADDED(low)] = high_key;
  scratch->keys[PADDED(high)] = low_key;
#if HAS_VALUES
  const V low_value = scratch->values[PADDED(low)];
  scratch->values[PADDED(low)] = scratch->values[PADDED(high)];
  scratch->values[PADDED(high)] = low_value;
#endif
}

LOCKSTEP_FUNCTION void group_sort(K keys[ITEMS], VALUES_PARAMETER u32 count,
                                  IN_LOCAL GroupSortScratch* scratch) {
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    scratch->keys[PADDED(BLOCKED(held))] = keys[held];
#if HAS_VALUES
    scratch->values[PADDED(BLOCKED(held))] = values[held];
#endif
  }
#pragma unroll 1
  for (u32 run = 1; run < WG * ITEMS; run *= 2) {
#pragma unroll 1
    for (u32 gap = run; gap > 0; gap /= 2) {
      group_barrier();
      for (u32 pair = item_index(); pair < count; pair += WG) {
        const u32 low = 2 * pair - (pair & (gap - 1));
        const u32 high = low ^ (gap == run ? 2 * run - 1 : gap);
        if (low >= count) break;
        if (high < count) order_positions(low, high, scratch);
      }
    }
  }
  group_barrier();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    keys[held] = scratch->keys[PADDED(BLOCKED(held))];
#if HAS_VALUES
    values[held] = scratch->values[PADDED(BLOCKED(held))];
#endif
  }
  group_barrier();
}

// Two rounds of odd-even transposition on a work-item's own keys, which keep ties in order.
// There are no barriers.
#pragma once

LOCKSTEP_FUNCTION void swap_neighbours(K keys[ITEMS], VALUES_PARAMETER u32 count) {
  LOCKSTEP_UNROLL
  for (u32 parity = 0; parity < 2; ++parity) {
    UNROLL_IF_CHEAP
    for (u32 high = 1; high < ITEMS; ++high) {
      if (high % 2 == parity) continue;
      const K low_key = keys[high - 1];
      const bool swaps = BLOCKED(high) < count && (LESS(keys[high], low_key));
      keys[high - 1] = swaps ? keys[high] : low_key;
      keys[high] = swaps ? low_key : keys[high];
#if HAS_VALUES
      const V low_value = values[high - 1];
      values[high - 1] = swaps ? values[high] : low_value;
      values[high] = swaps ? low_value : values[high];
#endif
    }
  }
}

// A stable merge sort, for any comparator and any shape. Each work-item sorts its own keys. Then
// runs are merged in pairs: a work-item finds by bisection where its share of the merged run starts
// in each (the merge path of Odeh and others, 2012), and merges that share. Runs end at `count`, so
// nothing is padded.
//
// Barriers: in each round the first orders the writes of the runs before their reads, and the
// second frees the scratch.
#pragma once

typedef union GroupSortScratch {
  K keys[PADDED_TILE];
#if HAS_VALUES
  V values[PADDED_TILE];
#endif
} GroupSortScratch;

#include "lockstep/block_sort_neighbours.inc"

// How many of the first `taken` keys of the merged run come from the left one.
LOCKSTEP_FUNCTION u32 taken_from_left(IN_LOCAL const K* keys, u32 begin, u32 middle, u32 end,
                                      u32 taken) {
  u32 least = taken - min(taken, end - middle);
  u32 most = min(taken, middle - begin);
  while (least < most) {
    const u32 guess = (least + most) / 2;
    const K left = keys[PADDED(begin + guess)];
    const K right = keys[PADDED(middle + taken - 1 - guess)];
    if (LESS(right, left)) {
      most = guess;
    } else {
      least = guess + 1;
    }
  }
  return least;
}

// Takes this work-item's share of two runs of `run` keys, and notes where each key was.
LOCKSTEP_FUNCTION void merge_share(K keys[ITEMS], u32 sources[ITEMS], u32 run, u32 count,
                                   IN_LOCAL const K* runs) {
  const u32 last = WG * ITEMS - 1;
  const u32 begin = min(BLOCKED(0) / (2 * run) * (2 * run), count);
  const u32 middle = min(begin + run, count);
  const u32 end = min(middle + run, count);
  const u32 taken = min(BLOCKED(0), end) - begin;
  u32 left = begin + taken_from_left(runs, begin, middle, end, taken);
  u32 right = middle + taken - (left - begin);
  K left_key = runs[PADDED(min(left, last))];
  K right_key = runs[PADDED(min(right, last))];
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const bool is_right = right < end && (left >= middle || (LESS(right_key, left_key)));
    const u32 source = is_right ? right++ : left++;
    sources[held] = min(source, last);
    keys[held] = is_right ? right_key : left_key;
    const K next = runs[PADDED(min(source + 1, last))];
    left_key = is_right ? left_key : next;
    right_key = is_right ? next : right_key;
  }
}

LOCKSTEP_FUNCTION void group_sort(K keys[ITEMS], VALUES_PARAMETER u32 count,
                                  IN_LOCAL GroupSortScratch* scratch) {
#pragma unroll 1
  for (u32 round = 0; round < ITEMS; round += 2) swap_neighbours(keys, VALUES_ARGUMENT count);
#pragma unroll 1
  for (u32 run = ITEMS; run < WG * ITEMS; run *= 2) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) scratch->keys[PADDED(BLOCKED(held))] = keys[held];
    group_barrier();
    u32 sources[ITEMS];
    merge_share(keys, sources, run, count, scratch->keys);
    group_barrier();
#if HAS_VALUES
    REARRANGE(values, scratch->values, BLOCKED(held), sources[held]);
#endif
  }
}

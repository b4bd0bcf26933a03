// For each digit, how often it occurs in the tiles before a group's own. As in look_back.inc, a
// tile's word holds first its own count and then its prefix, and a tile that stays silent is
// counted from the keys, so no group depends on another's progress.
//
// Barriers: the first orders `silent` before its reads, and with it whatever the group wrote
// before. The rest order the recount's zeros, counts and reads.
#pragma once
#include "lockstep/radix_ruler.inc"
#include "lockstep/radix_tile.inc"

#define HAS_TOTAL 0x40000000u
#define HAS_PREFIX 0x80000000u
#define COUNT_MASK 0x3fffffffu

// So many tiles cost one trip to memory. Large tiles of pairs are faster with less polling.
#define WATCHED_TOGETHER (HAS_VALUES && SHARES_STAGE ? 1 : 2)

// `sum` counts the tiles from `end` up to the group's own, and an `end` of 0 is done.
typedef struct Walk {
  u32 end;
  u32 sum;
} Walk;

LOCKSTEP_FUNCTION Walk walk_back(Walk walk, IN_GLOBAL u32* column, u32 patience) {
  while (walk.end > 0 && patience > 0) {
    u32 words[WATCHED_TOGETHER];
    LOCKSTEP_UNROLL
    for (u32 back = 0; back < WATCHED_TOGETHER; ++back)
      words[back] = back < walk.end ? load_count(column + (u64)(walk.end - 1 - back) * DIGITS) : 0;
    patience -= words[0] == 0 ? 1 : 0;
    bool goes_on = true;
    LOCKSTEP_UNROLL
    for (u32 back = 0; back < WATCHED_TOGETHER; ++back) {
      if (goes_on && words[back] != 0) {
        walk.sum += words[back] & COUNT_MASK;
        walk.end = words[back] >= HAS_PREFIX ? 0 : walk.end - 1;
      }
      goes_on = goes_on && words[back] != 0 && words[back] < HAS_PREFIX;
    }
  }
  return walk;
}

// The whole group counts the digits of a whole tile.
LOCKSTEP_FUNCTION void recount(IN_GLOBAL const K* keys, u32 stride, Ruler ruler, u32 pass,
                               IN_LOCAL u32* counts) {
  for (u32 digit = item_index(); digit < DIGITS; digit += WG) counts[digit] = 0;
  group_barrier();
#pragma unroll 1
  for (u32 at = item_index(); at < TILE; at += WG)
    local_increment(counts + digit_on(ruler, TO_WORD(keys[at * stride]), pass));
  group_barrier();
}

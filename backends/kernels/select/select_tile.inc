// Keeps a tile's items that are below `threshold`, in order. A tile scan of the matches gives each
// vector its place. The matches of STAGE_ROWS rows at a time then close ranks in local memory, so
// that a wave's stores are contiguous. T holds an item's bits, and ACC a count.
//
// Barriers: those of tile_scan.inc. In store_matches the first orders the writes of a stage before
// their reads, and the second frees it.
#pragma once
#include "lockstep/tile_scan.inc"

#define MATCHES(item) (TO_WORD(item) < PIVOT_TO_WORD(threshold))

typedef struct SelectScratch {
  TileScratch tile;
  T stage[STAGE_ROWS * WG * VECTOR];
} SelectScratch;

// Pads with the threshold, which does not match.
LOCKSTEP_FUNCTION void load_items(IN_GLOBAL const T* in, u32 count, T threshold, T items[ITEMS]) {
  if (count == TILE && (u64)in % sizeof(IN_WORDS) == 0) {
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < ROWS; ++row) {
      const InVector vector = load_vector(in, row);
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = vector.items[i];
    }
  } else {
    const i32 left = (i32)count - (i32)(item_index() * VECTOR);
    in += item_index() * VECTOR;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      items[held] = distance_of(held) < left ? in[distance_of(held)] : threshold;
    }
  }
}

LOCKSTEP_FUNCTION GroupScan scan_matches(const T items[ITEMS], T threshold,
                                         IN_LOCAL TileScratch* scratch) {
  ACC flags[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) flags[held] = MATCHES(items[held]) ? 1 : 0;
  return scan_runs(flags, scratch);
}

// After spread_runs. `carry` counts the matches before the tile, and `total` those in it.
LOCKSTEP_FUNCTION void store_matches(const T items[ITEMS], T threshold, ACC carry, u32 total,
                                     IN_GLOBAL T* out, u64 capacity,
                                     IN_LOCAL SelectScratch* scratch) {
  const u32 room = (u32)min(capacity - min((u64)carry, capacity), (u64)total);
  out += min((u64)carry, capacity);
  UNROLL_IF_CHEAP
  for (u32 first_row = 0; first_row < ROWS; first_row += STAGE_ROWS) {
    const u32 begin = (u32)scratch->tile.vectors[SLOT(first_row * WG)];
    const u32 next_row = first_row + STAGE_ROWS;
    const u32 end =
        next_row < ROWS ? (u32)scratch->tile.vectors[SLOT(next_row % ROWS * WG)] : total;
    LOCKSTEP_UNROLL
    for (u32 step = 0; step < STAGE_ROWS; ++step) {
      u32 at = (u32)scratch->tile.vectors[row_slot(first_row + step)] - begin;
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) {
        const T item = items[(first_row + step) * VECTOR + i];
        if (MATCHES(item)) scratch->stage[at++] = item;
      }
    }
    group_barrier();
    // Starting a little early aligns every wave's stores to whole cache lines.
    const i32 early = (i32)(((u64)out / T_BYTES + begin) % 32);
    const i32 staged = (i32)min(end, room) - (i32)begin;
    for (i32 at = (i32)item_index() - early; at < staged; at += WG) {
      if (at >= 0) out[begin + at] = scratch->stage[at];
    }
    group_barrier();
  }
}

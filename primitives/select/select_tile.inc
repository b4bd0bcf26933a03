// Keeps a tile's matches, in order. A tile scan of the matches gives each vector its place. The
// matches of STAGE_ROWS rows at a time then close ranks in local memory, so that a wave's stores
// are contiguous. Their values follow the same way. ACC holds a count.
//
// Barriers: those of tile_scan.inc. In store_matches the first orders the writes of a stage before
// their reads, and the second frees it.
#pragma once
#include "lockstep/select_rule.inc"
#include "lockstep/tile_scan.inc"

// A threshold is cheap to test again, and is its own padding. Other rules leave a bit for each
// item.
#if HAS_FLAGS || defined(PREDICATE)
#define HAS_MARKS 1
#else
#define HAS_MARKS 0
#endif

typedef struct SelectScratch {
  TileScratch tile;
  STAGED stage[STAGE_ROWS * WG * VECTOR];
} SelectScratch;

// A work-item's share of a tile.
typedef struct Held {
  T items[ITEMS];
  V values[HAS_VALUES ? ITEMS : 1];
  u32 marks[HAS_MARKS ? (ITEMS + 31) / 32 : 1];
} Held;

LOCKSTEP_FUNCTION void load_items(IN_GLOBAL const T* in, u32 count, T padding, T* items) {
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
      items[held] = distance_of(held) < left ? in[distance_of(held)] : padding;
    }
  }
}

LOCKSTEP_FUNCTION void load_candidates(Rule rule, u64 tile, u64 n, Held* own) {
  load_items(rule.items + tile * TILE, items_in_tile(tile, n), rule.threshold, own->items);
#if HAS_MARKS
  const i32 left = (i32)items_in_tile(tile, n) - (i32)(item_index() * VECTOR);
  IN_GLOBAL const u8* flags = rule.flags + tile * TILE + item_index() * VECTOR;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const bool is_kept = distance_of(held) < left && (HAS_FLAGS ? flags[distance_of(held)] != 0
                                                                : KEEPS(rule, own->items[held]));
    own->marks[held / 32] = (held % 32 == 0 ? 0 : own->marks[held / 32]) | (is_kept ? 1u : 0u)
                                                                               << held % 32;
  }
#endif
}

LOCKSTEP_FUNCTION void load_values(IN_GLOBAL const V* values, u64 tile, u64 n, Held* own) {
#if HAS_VALUES
  const i32 left = (i32)items_in_tile(tile, n) - (i32)(item_index() * VECTOR);
  values += tile * TILE + item_index() * VECTOR;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    own->values[held] = distance_of(held) < left ? values[distance_of(held)] : 0;
#endif
}

LOCKSTEP_FUNCTION bool is_match(Rule rule, const Held* own, u32 held) {
#if HAS_MARKS
  return (own->marks[held / 32] >> held % 32 & 1) != 0;
#else
  return KEEPS(rule, own->items[held]);
#endif
}

LOCKSTEP_FUNCTION GroupScan scan_matches(Rule rule, const Held* own,
                                         IN_LOCAL TileScratch* scratch) {
  ACC matches[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) matches[held] = is_match(rule, own, held) ? 1 : 0;
  return scan_runs(matches, scratch);
}

typedef struct Outputs {
  IN_GLOBAL T* items;
  IN_GLOBAL V* values;
  u64 capacity;
} Outputs;

// After spread_runs. `carry` counts the matches before the tile, and `total` those in it.
LOCKSTEP_FUNCTION void store_matches(Rule rule, const Held* own, ACC carry, u32 total, Outputs out,
                                     IN_LOCAL SelectScratch* scratch) {
  const u64 first = min((u64)carry, out.capacity);
  const u32 room = (u32)min(out.capacity - first, (u64)total);
  // Adding `first` at each store is slower through NVIDIA's OpenCL.
  out.items += first;
  out.values += first;
  UNROLL_IF_CHEAP
  for (u32 turn = 0; turn < (1 + HAS_VALUES) * ROWS; turn += STAGE_ROWS) {
    const bool is_of_values = turn >= ROWS;
    const u32 first_row = turn % ROWS;
    const u32 begin = (u32)scratch->tile.vectors[SLOT(first_row * WG)];
    const u32 next_row = first_row + STAGE_ROWS;
    const u32 end =
        next_row < ROWS ? (u32)scratch->tile.vectors[SLOT(next_row % ROWS * WG)] : total;
    LOCKSTEP_UNROLL
    for (u32 step = 0; step < STAGE_ROWS; ++step) {
      u32 at = (u32)scratch->tile.vectors[row_slot(first_row + step)] - begin;
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) {
        const u32 held = (first_row + step) * VECTOR + i;
        if (is_match(rule, own, held))
          scratch->stage[at++] =
              is_of_values ? (STAGED)own->values[HAS_VALUES ? held : 0] : (STAGED)own->items[held];
      }
    }
    group_barrier();
    // Starting a little early aligns every wave's stores to whole cache lines.
    const i32 early = (i32)(((u64)out.items / T_BYTES + begin) % 32);
    const i32 staged = (i32)min(end, room) - (i32)begin;
    for (i32 at = (i32)item_index() - early; at < staged; at += WG) {
      if (at >= 0 && !is_of_values) out.items[begin + at] = (T)scratch->stage[at];
      if (at >= 0 && is_of_values) out.values[begin + at] = (V)scratch->stage[at];
    }
    group_barrier();
  }
}

// sort_by_cells: sorts up to a tile of keys whose words lie in a known range, in a fixed number of
// steps if they are spread evenly enough. The range is cut into as many cells as a tile has keys,
// and a counting sort orders the keys by cell. Each work-item then sorts a window of ITEMS of them,
// and merges its upper half with the next window's lower, which orders every cell of up to
// ITEMS / 2 + 1 keys. If a fuller cell is left out of order, the network of word_sort takes over.
//
// ITEMS is a power of two, and a tile has at most 2^15 keys.
// Barriers: each is described where it stands.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/segments.inc"
#include "lockstep/sort_tile.inc"

#define CELLS (WG * ITEMS)
#define HALF (ITEMS / 2)

typedef struct CellScratch {
  union {
    u32 counts[PADDED_TILE];
    WORD words[PADDED_TILE];
  } tile;
  GroupScratch group;
  u32 descents;
} CellScratch;

typedef struct CellRuler {
  WORD least;
  u32 shift;
  u32 scale;
  bool is_exact;  // different words never share a cell
} CellRuler;

LOCKSTEP_FUNCTION u32 top_bits(WORD word) { return (u32)(word >> (8 * sizeof word - 32)); }

LOCKSTEP_FUNCTION CellRuler ruler_between(WORD least, WORD most) {
  const WORD range = (most - least) | 1;
  CellRuler ruler;
  ruler.least = least;
  ruler.is_exact = range < CELLS;
  ruler.shift =
      top_bits(range) > 0 ? leading_zeros(top_bits(range)) : 32 + leading_zeros((u32)range);
  // The cell that this leaves unused covers any rounding in the division.
  ruler.scale = (u32)((CELLS - 1) * 4294967296.0f / (f32)top_bits(range << ruler.shift));
  return ruler;
}

LOCKSTEP_FUNCTION u32 cell_of_word(WORD word, CellRuler ruler) {
  const WORD distance = word - ruler.least;
  return ruler.is_exact ? (u32)distance
                        : (u32)((u64)top_bits(distance << ruler.shift) * ruler.scale >> 32);
}

// Each count becomes its cell's first place.
LOCKSTEP_FUNCTION void scan_cells(IN_LOCAL CellScratch* scratch) {
  IN_LOCAL u32* counts = scratch->tile.counts + PADDED(BLOCKED(0));
  u32 total = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) total += counts[held];
  u32 place = group_scan(total, &scratch->group).before;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 count = counts[held];
    counts[held] = place;
    place += count;
  }
}

// Leaves the words in the scratch in the order of their cells, and the padding after them.
LOCKSTEP_FUNCTION void order_by_cell(const WORD words[ITEMS], u32 count, CellRuler ruler,
                                     IN_LOCAL CellScratch* scratch) {
  const i32 left = (i32)count - (i32)item_index();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) scratch->tile.counts[PADDED(STRIPED(held))] = 0;
  if (item_index() == 0) scratch->descents = 0;
  group_barrier();  // The counts are zero before they are raised.

  u32 places[ITEMS];  // at first a rank in the cell, above the cell
  UNROLL_IF_CHEAP
  for (i32 held = 0; held < ITEMS; ++held) {
    const u32 cell = PADDED(cell_of_word(words[held], ruler));
    places[held] = held * WG < left ? local_increment(&scratch->tile.counts[cell]) << 16 | cell : 0;
  }
  group_barrier();  // Every word is counted before the counts are scanned.
  scan_cells(scratch);
  group_barrier();  // The first places are written before they are read.

  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    const u32 ranked = scratch->tile.counts[places[held] & 0xffff] + (places[held] >> 16);
    places[held] = held * WG < left ? ranked : STRIPED(held);
  }
  group_barrier();  // They are read before the words replace them.
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) scratch->tile.words[PADDED(places[held])] = words[held];
  group_barrier();  // The words are placed before they are read.
}

// Returns whether the words in the scratch are now in order.
LOCKSTEP_FUNCTION bool order_within_cells(u32 count, IN_LOCAL CellScratch* scratch) {
  IN_LOCAL WORD* own = scratch->tile.words + PADDED(BLOCKED(0));
  IN_LOCAL WORD* next = scratch->tile.words + PADDED(BLOCKED(ITEMS));
  const bool has_next = BLOCKED(ITEMS) < count;
  WORD words[ITEMS];
  if (BLOCKED(0) < count) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) words[held] = own[held];
    sort_own_words(words);
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if (held < HALF || !has_next) own[held] = words[held];
    }
  }
  group_barrier();  // The lower halves are written before the work-items below read them.

  if (has_next) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < HALF; ++held) words[held] = next[HALF - 1 - held];
    merge_own_words(words);
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < HALF; ++held) {
      own[HALF + held] = words[held];
      next[held] = words[HALF + held];
    }
  }
  group_barrier();  // The merges are written before their ends are compared.
  if (scratch->tile.words[PADDED(max(BLOCKED(HALF), 1u) - 1)] > own[HALF])
    local_increment(&scratch->descents);
  group_barrier();  // Every descent is counted before the count is read.
  return scratch->descents == 0;
}

// `out` may be `in`. A range of all words is taken as unknown, and goes straight to the network.
LOCKSTEP_FUNCTION void sort_by_cells(IN_GLOBAL const K* in, IN_GLOBAL K* out, u32 count, WORD least,
                                     WORD most, IN_LOCAL CellScratch* scratch) {
  IN_LOCAL WORD* own = scratch->tile.words + PADDED(BLOCKED(0));
  WORD words[ITEMS];
  LOAD_STRIPED(words, in, count, LARGEST_KEY);
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) words[held] = TO_WORD(words[held]);

  const bool has_range = most - least < LARGEST_WORD;
  bool is_sorted = false;
  if (has_range) {
    const CellRuler ruler = ruler_between(least, most);
    order_by_cell(words, count, ruler, scratch);
    is_sorted = ruler.is_exact || order_within_cells(count, scratch);
  }
  if (!is_sorted) {
    if (has_range) {
      LOCKSTEP_UNROLL
      for (u32 held = 0; held < ITEMS; ++held) words[held] = own[held];
    }
    group_barrier();  // The words are read before the network takes the scratch.
    sort_words(words, scratch->tile.words);
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) own[held] = words[held];
    group_barrier();  // The words are written before they are read.
  }
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    words[held] = FROM_WORD(scratch->tile.words[PADDED(STRIPED(held))]);
  STORE_STRIPED(words, out, count);
}

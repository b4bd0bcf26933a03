// Sorts a window: up to a tile of keys, whose readings on a ruler lie in a known range.
//
// How it works.
// 1. The range is cut into as many cells as a tile has keys, and a counting sort orders the keys by
//    cell in local memory. Most cells get a key or two.
// 2. Each key then compares itself with its neighbours, as far as a cell may reach, and so learns
//    how far to move. Ties go by where they stood before, so the sort is stable.
// Step 2 takes the square of a cell's size. So a window with a huge cell goes through a bitonic
// network in its place, which is slow but takes the same time on any keys.
//
// A pair's key carries its origin, which is where it stood in the window, and by which it later
// finds its value. In a narrow window the two are packed into one word, which halves the loads of
// step 2.
//
// The passes leave SPACING from one key to the next, since a pair's value may lie between them.
// Barriers: each is described where it stands.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/radix_ruler.inc"

#define CELLS TILE
// Every key is compared with this many neighbours on either side.
#define NEAR 3
// So full a cell is a sign of equal keys, which without values need no ranking.
#define SUSPECT_CELL 8
#define HUGE_CELL (TILE / 16)
// A tile has at most 2^ORIGIN_BITS pairs.
#define ORIGIN_BITS 13
#define NARROW_RANGE ((WORD)1 << (KEY_BITS - ORIGIN_BITS))

typedef struct WindowScratch {
  union {
    VECTOR_ALIGNED u32 counts[CELLS + 32];  // the last are for keys beyond the window
    WORD words[NEAR + TILE + NEAR];         // between words that no key passes
#if HAS_VALUES
    V values[TILE];
#endif
  } tile;
#if HAS_VALUES
  u16 origins[NEAR + TILE + NEAR];  // where in the window each of `words` stood
#endif
  // For each 32 of `words`, the size of the largest cell among them, if NEAR does not reach across
  // it.
  u32 far_cells[(TILE + 31) / 32];
  GroupScratch group;
  u32 fullest_cell;  // likewise
  u32 has_descent;
  u32 is_wide;
} WindowScratch;

// A work-item's share of the window. `words` has the keys as they were loaded until they are
// counted. An entry is then a key's rank in its cell, above the cell.
typedef struct Held {
  WORD words[ITEMS];
  u32 entries[ITEMS];
  WORD base;  // a little below the window's first word
} Held;

LOCKSTEP_FUNCTION void load_window(IN_GLOBAL const K* keys, u32 count, Held* own) {
  own->base = HAS_VALUES ? keys[0] : 0;
  keys += item_index() * SPACING;
  if (count == TILE) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) own->words[held] = keys[held * WG * SPACING];
  } else {
    const i32 left = (i32)count - (i32)item_index();
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held)
      own->words[held] = held * WG < left ? keys[held * WG * SPACING] : 0;
  }
}

// Turns each cell's count into its first place, and gives the number of keys.
LOCKSTEP_FUNCTION u32 scan_cells(IN_LOCAL WindowScratch* scratch) {
  IN_LOCAL u32* counts = scratch->tile.counts + item_index() * ITEMS;
  u32 total = 0;
  u32 fullest = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    total += counts[held];
    fullest = max(fullest, counts[held]);
  }
  const GroupScan scan = group_scan(total, &scratch->group);
  u32 place = scan.before;
  if (fullest > NEAR + 1) {
    local_max(&scratch->fullest_cell, fullest);
#pragma unroll 1
    for (u32 row = place / 32; row * 32 < place + total; ++row)
      local_max(scratch->far_cells + row, fullest);
  }
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 count = counts[held];
    counts[held] = place;
    place += count;
  }
  return scan.total;
}

// Counts into cells those of the `loaded` keys whose readings' tops are from `least` to `least +
// range`, and gives their number. They must be the first ones.
LOCKSTEP_FUNCTION u32 count_into_cells(Held* own, u32 loaded, Ruler ruler, u32 least, u32 range,
                                       IN_LOCAL WindowScratch* scratch) {
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) scratch->tile.counts[item_index() * ITEMS + held] = 0;
  for (u32 spare = item_index(); spare < 32; spare += WG) scratch->tile.counts[CELLS + spare] = 0;
  for (u32 row = item_index(); row * 32 < TILE; row += WG) scratch->far_cells[row] = 0;
  if (item_index() == 0) scratch->fullest_cell = scratch->has_descent = scratch->is_wide = 0;
  group_barrier();  // The counts are zero before they are raised.

  // The half cell that this leaves unused covers any rounding.
  const u32 scale = (u32)(min((CELLS - 0.5f) / (f32)range, 0.999f) * 4294967296.0f);
  const i32 left = (i32)loaded - (i32)item_index();
  own->base = TO_WORD(own->base);
  own->base -= min(own->base, NARROW_RANGE / 4);
  WORD spread = 0;
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    own->words[held] = TO_WORD(own->words[held]);
    const u32 distance = top_of_reading(own->words[held], ruler) - least;
    const u32 cell = held * WG < left && distance <= range ? (u32)((u64)distance * scale >> 32)
                                                           : CELLS + item_index() % 32;
    own->entries[held] = (local_increment(scratch->tile.counts + cell) << 16) + cell;
    if (cell < CELLS) spread = max(spread, own->words[held] - own->base);
  }
  if (HAS_VALUES && spread >= NARROW_RANGE - 1) local_max(&scratch->is_wide, 1);
  group_barrier();  // Every key is counted before the counts are scanned.
  const u32 count = scan_cells(scratch);
  group_barrier();  // The first places are written before they are read.
  return count;
}

// The work-item's index, which the compiler must not use to keep addresses from window to window.
LOCKSTEP_FUNCTION u32 index_in_window(u32 count) {
  return force_recompute(item_index() + count) - count;
}

// Leaves the window's words in the scratch, in the order of their cells.
LOCKSTEP_FUNCTION void order_by_cell(Held* own, u32 count, bool is_packed,
                                     IN_LOCAL WindowScratch* scratch) {
  u32* entries = own->entries;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    entries[held] = NEAR + scratch->tile.counts[entries[held] & 0xffff] + (entries[held] >> 16);
  group_barrier();  // The places are read before the words replace them.
  const u32 first = index_in_window(count);
  const i32 left = (i32)count - (i32)first;
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    if (held * WG >= left) continue;
    const u32 origin = first + held * WG;
    scratch->tile.words[entries[held]] =
        is_packed ? ((own->words[held] - own->base) << ORIGIN_BITS) + origin : own->words[held];
#if HAS_VALUES
    if (!is_packed) scratch->origins[entries[held]] = (u16)origin;
#endif
  }
  for (u32 margin = item_index(); margin < 2 * NEAR; margin += WG) {
    const u32 at = margin < NEAR ? margin : count + margin;
    scratch->tile.words[at] = margin < NEAR ? 0 : ~(WORD)0;
#if HAS_VALUES
    scratch->origins[at] = margin < NEAR ? 0 : 0xffff;
#endif
  }
  global_barrier();  // The words are placed before they are read, and loaded before any is stored.
}

// -1 if the key at `a` in `words` goes before that at `b`, and else 0. These forms take the fewest
// instructions.
LOCKSTEP_FUNCTION i32 precedence(u32 a, u32 b, bool is_packed,
                                 IN_LOCAL const WindowScratch* scratch) {
  IN_LOCAL const WORD* words = scratch->tile.words;
#if HAS_VALUES
  IN_LOCAL const u16* origins = scratch->origins;
  if (KEY_BITS == 32 && !is_packed)
    return ((u64)words[a] << 32 | origins[a]) < ((u64)words[b] << 32 | origins[b]) ? -1 : 0;
  if (!is_packed)
    return (words[a] < words[b]) | ((words[a] == words[b]) & (origins[a] < origins[b])) ? -1 : 0;
#endif
  if (KEY_BITS == 32) return (i32)(((u64)words[a] - words[b]) >> 32);
  return words[a] < words[b] ? -1 : 0;
}

// The place in the sorted window of the key at `at`.
LOCKSTEP_FUNCTION u32 ranked_place(u32 at, u32 count, bool is_packed,
                                   IN_LOCAL const WindowScratch* scratch) {
  const u32 own = NEAR + at;
  u32 place = at;
  LOCKSTEP_UNROLL
  for (u32 distance = 1; distance <= NEAR; ++distance)
    place += precedence(own, own - distance, is_packed, scratch) -
             precedence(own + distance, own, is_packed, scratch);
  const u32 far_cell = scratch->far_cells[at / 32];
#pragma unroll 1
  for (u32 distance = NEAR + 1; distance < far_cell; ++distance) {
    place += precedence(own, own - min(distance, own), is_packed, scratch) -
             precedence(min(own + distance, NEAR + count), own, is_packed, scratch);
  }
  return place;
}

LOCKSTEP_FUNCTION void swap_keys(u32 a, u32 b, bool is_packed, IN_LOCAL WindowScratch* scratch) {
  const WORD word = scratch->tile.words[a];
  scratch->tile.words[a] = scratch->tile.words[b];
  scratch->tile.words[b] = word;
#if HAS_VALUES
  if (is_packed) return;
  const u16 origin = scratch->origins[a];
  scratch->origins[a] = scratch->origins[b];
  scratch->origins[b] = origin;
#endif
}

// Each merge starts by comparing mirror images. All comparisons then put the smaller key first, so
// any count will do.
LOCKSTEP_FUNCTION void sort_by_network(u32 count, bool is_packed, IN_LOCAL WindowScratch* scratch) {
#pragma unroll 1
  for (u32 run = 1, gap = 1; run < count; run *= gap == 1 ? 2 : 1, gap = gap == 1 ? run : gap / 2) {
#pragma unroll 1
    for (u32 pair = item_index(); pair + (pair & ~(gap - 1)) < count; pair += WG) {
      const u32 low = pair + (pair & ~(gap - 1));
      const u32 high = gap == run ? low ^ (2 * run - 1) : low + gap;
      if (high < count && precedence(NEAR + high, NEAR + low, is_packed, scratch) != 0)
        swap_keys(NEAR + low, NEAR + high, is_packed, scratch);
    }
    group_barrier();  // One step's swaps are done before the next compares.
  }
}

// Whether the words are now in order, and so need no ranking.
LOCKSTEP_FUNCTION bool settle_full_cells(u32 count, bool is_packed,
                                         IN_LOCAL WindowScratch* scratch) {
  bool is_in_order = false;
#if !HAS_VALUES
  IN_LOCAL const WORD* words = scratch->tile.words + NEAR;
  const u32 checked = scratch->fullest_cell >= SUSPECT_CELL ? count : 0;
  bool descends = false;
#pragma unroll 4
  for (u32 at = item_index(); at < checked; at += WG) descends |= words[at] > words[at + 1];
  if (descends) local_max(&scratch->has_descent, 1);
  group_barrier();  // Every descent is noted before the note is read.
  is_in_order = checked > 0 && scratch->has_descent == 0;
#endif
  const bool takes_network = !is_in_order && scratch->fullest_cell >= HUGE_CELL;
  sort_by_network(takes_network ? count : 0, is_packed, scratch);
  return is_in_order || takes_network;
}

// Where a window is stored, which may be where it was loaded from.
typedef struct Target {
  IN_GLOBAL K* keys;
  IN_GLOBAL V* values;
  u32 spacing;
} Target;

// Stores each key, and leaves its place above its origin in `entries`.
LOCKSTEP_FUNCTION void store_keys(Held* own, u32 count, bool is_packed, bool is_in_order, Target to,
                                  IN_LOCAL const WindowScratch* scratch) {
  const u32 first = index_in_window(count);
  const i32 left = (i32)count - (i32)first;
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    if (held * WG >= left) continue;
    const u32 at = first + held * WG;
    const WORD word = scratch->tile.words[NEAR + at];
    const u32 place = is_in_order ? at : ranked_place(at, count, is_packed, scratch);
    to.keys[place * to.spacing] = FROM_WORD(is_packed ? (word >> ORIGIN_BITS) + own->base : word);
#if HAS_VALUES
    own->entries[held] =
        (place << 16) + (is_packed ? (u32)word % (1 << ORIGIN_BITS) : scratch->origins[NEAR + at]);
#endif
  }
}

// It follows count_into_cells, which gave `count`.
LOCKSTEP_FUNCTION void sort_window(Held* own, u32 count, IN_GLOBAL const V* values_from, Target to,
                                   IN_LOCAL WindowScratch* scratch) {
  const bool is_packed = HAS_VALUES && scratch->is_wide == 0;
  order_by_cell(own, count, is_packed, scratch);
  const bool is_in_order = settle_full_cells(count, is_packed, scratch);
#if HAS_VALUES
  const u32 first = index_in_window(count);
  const i32 left = (i32)count - (i32)first;
  values_from += first * SPACING;
  V values[ITEMS];
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held)
    values[held] = held * WG < left ? values_from[held * WG * SPACING] : 0;
#endif
  // Each has code of its own, without the others' tests.
  if (is_in_order) {
    store_keys(own, count, is_packed, true, to, scratch);
  } else if (is_packed) {
    store_keys(own, count, true, false, to, scratch);
  } else {
    store_keys(own, count, false, false, to, scratch);
  }
#if HAS_VALUES
  group_barrier();  // The words are read before the values replace them.
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) scratch->tile.values[first + held * WG] = values[held];
  global_barrier();  // The values are placed before they are read, and loaded before any is stored.
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    const u32 entry = own->entries[held];
    if (held * WG < left)
      to.values[(entry >> 16) * to.spacing] = scratch->tile.values[entry & 0xffff];
  }
#endif
}

// Finds the buckets of a tile's items, for all of a work-item's items at once so that the reads
// overlap. There are two searches, and each group picks one from its pivots.
//
// Cells: the range of the pivots is cut into equal cells, and a table gives the pivots in each. Any
// rounding will do in finding a cell, as long as a larger word never gets an earlier one.
// Tree: where the pivots crowd into few cells, they form a search tree in breadth-first order. Its
// last levels are slow, since neighbouring work-items read from the same banks.
//
// Barriers: each is described where it stands.
#pragma once
#include "lockstep/segments.inc"

#define MOST_BUCKETS (1 << MOST_LEVELS)
#define LEAST_BUCKETS_FOR_CELLS 16
#define MOST_CROWD 4  // pivots in a cell
#define MOST_GAP 128  // cells from one pivot to the next, which one work-item fills
#define ONE_PIVOT 0x1000u

typedef struct SearchTables {
  WORD pivots[HAS_TREE ? MOST_BUCKETS : 1];  // in order for the cells, or as the tree
#if MOST_CELLS > 0
  u32 crowd;
  u16 cells[MOST_CELLS];  // the number of pivots before the cell, plus ONE_PIVOT for each in it
#endif
} SearchTables;

typedef struct Ruler {
  WORD least;
  WORD most;
  f32 scale;
  u32 crowd;  // of the fullest cell; above MOST_CROWD, the tree is searched
} Ruler;

LOCKSTEP_FUNCTION u32 levels_of(u32 buckets) { return 32 - leading_zeros(buckets - 1); }

LOCKSTEP_FUNCTION WORD tree_node(IN_GLOBAL const K* pivots, u32 buckets, u32 node) {
  const u32 level = 31 - leading_zeros(node);
  const u32 index = ((2 * (node - (1u << level)) + 1) << (levels_of(buckets) - 1 - level)) - 1;
  return index < buckets - 1 ? pivot_at(pivots, index) : LARGEST_WORD;
}

LOCKSTEP_FUNCTION void walk_tree(IN_GLOBAL const K* pivots, u32 buckets, IN_LOCAL const WORD* tree,
                                 const WORD words[ITEMS], u32 found[ITEMS]) {
  // The walk counts in bytes, which saves an instruction at every step.
  const u32 step = sizeof(WORD);
  const WORD root = HAS_TREE ? tree[1] : tree_node(pivots, buckets, 1);
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) found[held] = words[held] >= root ? 3 * step : 2 * step;
  const u32 levels = levels_of(buckets);
  UNROLL_IF_CHEAP
  for (u32 level = 1; level < MOST_LEVELS; ++level) {
    if (level == levels) break;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      const WORD pivot = HAS_TREE ? *(IN_LOCAL const WORD*)((IN_LOCAL const u8*)tree + found[held])
                                  : tree_node(pivots, buckets, found[held] / step);
      found[held] = 2 * found[held] + (words[held] >= pivot ? step : 0);
    }
  }
  // The largest word also passes the nodes that only fill the tree.
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    found[held] = min(found[held] - (step << levels), (buckets - 1) * step) / step;
  }
}

#if MOST_CELLS > 0
// Floats that are spread evenly by value are far from even by their bits.
LOCKSTEP_FUNCTION f32 distance_between(WORD lower, WORD upper) {
#if IS_F32
  return f32_from_bits(FROM_WORD(upper)) - f32_from_bits(FROM_WORD(lower));
#else
  return (f32)(upper - lower);
#endif
}

LOCKSTEP_FUNCTION u32 cell_of(WORD word, Ruler ruler) {
  return (u32)(distance_between(ruler.least, min(max(word, ruler.least), ruler.most)) *
               ruler.scale);
}

// Returns the most pivots in a cell that this work-item filled.
LOCKSTEP_FUNCTION u32 fill_cells(u32 pivots, Ruler ruler, IN_LOCAL SearchTables* tables) {
  u32 crowd = 0;
  for (u32 index = item_index(); index < pivots; index += WG) {
    const u32 cell = cell_of(tables->pivots[index], ruler);
    const u32 gap = index > 0 ? cell - cell_of(tables->pivots[index - 1], ruler) : 1;
    if (gap > MOST_GAP) return MOST_CROWD + 1;
    if (gap == 0) continue;
    u32 count = 1;
    while (count <= MOST_CROWD && index + count < pivots &&
           cell_of(tables->pivots[index + count], ruler) == cell) {
      ++count;
    }
    for (u32 back = 1; back < gap; ++back) tables->cells[cell - back] = (u16)index;
    tables->cells[cell] = (u16)(index + count * ONE_PIVOT);
    crowd = max(crowd, count);
  }
  return crowd;
}

LOCKSTEP_FUNCTION Ruler prepare_cells(IN_GLOBAL const K* pivots, u32 buckets,
                                      IN_LOCAL SearchTables* tables) {
  for (u32 index = item_index(); index < buckets - 1; index += WG) {
    tables->pivots[index] = pivot_at(pivots, index);
  }
  if (item_index() == 0) tables->crowd = 0;
  group_barrier();  // The pivots are written before their neighbours read them.

  Ruler ruler;
  ruler.least = tables->pivots[0];
  ruler.most = tables->pivots[buckets - 2];
  const f32 span = distance_between(ruler.least, ruler.most);
  // This also keeps out infinities and NaN, and a scale that is not a normal number.
  const bool is_usable = buckets >= LEAST_BUCKETS_FOR_CELLS && ruler.least < ruler.most &&
                         span > 1e-30f && span < 1e30f;
  ruler.scale = is_usable ? ((f32)min(4 * buckets, (u32)MOST_CELLS) - 0.5f) / span : 0.0f;
  const u32 crowd = is_usable ? fill_cells(buckets - 1, ruler, tables) : MOST_CROWD + 1;
  if (crowd > 0) local_max(&tables->crowd, crowd);
  group_barrier();  // The crowd is known, and the pivots are read, before a tree replaces them.
  ruler.crowd = tables->crowd;
  return ruler;
}

LOCKSTEP_FUNCTION void look_in_cells(Ruler ruler, IN_LOCAL const SearchTables* tables,
                                     const WORD words[ITEMS], u32 found[ITEMS]) {
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) found[held] = tables->cells[cell_of(words[held], ruler)];
  for (u32 turn = 0; turn < ruler.crowd; ++turn) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if (found[held] < ONE_PIVOT) continue;
      found[held] -= ONE_PIVOT - (words[held] >= tables->pivots[found[held] % ONE_PIVOT] ? 1 : 0);
    }
  }
}
#endif

// The caller's next barrier makes the tables ready.
LOCKSTEP_FUNCTION Ruler prepare_search(IN_GLOBAL const K* pivots, u32 buckets,
                                       IN_LOCAL SearchTables* tables) {
#if MOST_CELLS > 0
  const Ruler ruler = prepare_cells(pivots, buckets, tables);
#else
  const Ruler ruler = {0, 0, 0.0f, MOST_CROWD + 1};
#endif
  if (HAS_TREE && ruler.crowd > MOST_CROWD) {
    for (u32 node = item_index() + 1; node < 1u << levels_of(buckets); node += WG) {
      tables->pivots[node] = tree_node(pivots, buckets, node);
    }
  }
  return ruler;
}

LOCKSTEP_FUNCTION void find_buckets(IN_GLOBAL const K* pivots, u32 buckets, Ruler ruler,
                                    IN_LOCAL const SearchTables* tables, const K items[ITEMS],
                                    u32 found[ITEMS]) {
  WORD words[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) words[held] = TO_WORD(items[held]);
#if MOST_CELLS > 0
  if (ruler.crowd <= MOST_CROWD) {
    look_in_cells(ruler, tables, words, found);
    return;
  }
#endif
  walk_tree(pivots, buckets, tables->pivots, words, found);
}

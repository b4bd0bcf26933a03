// Moves a tile's items between work-items, through local memory.
//
// Barriers: the first orders the writes before the reads, and the second frees the memory.
#pragma once

// Where a work-item's item number `held` stands: in a run of its own, or beside its neighbours'.
#define BLOCKED(held) (item_index() * ITEMS + (held))
#define STRIPED(held) ((held)*WG + item_index())

// The padding keeps both arrangements free of bank conflicts.
#define PADDED(position) ((position) + (position) / (ITEMS > 32 ? ITEMS : 32))
#define PADDED_TILE PADDED(WG* ITEMS)

// `from` and `to` are positions, as expressions of `held`. A macro, since it serves any type.
#define REARRANGE(items, through, from, to)                                       \
  do {                                                                            \
    LOCKSTEP_UNROLL                                                               \
    for (u32 held = 0; held < ITEMS; ++held) through[PADDED(from)] = items[held]; \
    group_barrier();                                                              \
    LOCKSTEP_UNROLL                                                               \
    for (u32 held = 0; held < ITEMS; ++held) items[held] = through[PADDED(to)];   \
    group_barrier();                                                              \
  } while (0)

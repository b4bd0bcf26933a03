// What the segmented reduce and scan have in common: dealing out the work, and scanning a share.
//
// Picture the items and the offsets merged into one list, with each offset just before the item
// that it points at. Every group takes SHARE entries of that list, so long, short and empty
// segments all cost alike (Merrill and Garland, "Merge-based parallel sparse matrix-vector
// multiplication", 2016). `list_shares` finds each share's first offset by a search.
//
// A share's items are loaded as a tile, which starts up to ALIGN - 1 places early so that its
// vectors are aligned. An item that begins a segment is a head, and has a bit in local memory. The
// tile is scanned as in tile_scan.inc, except that a total starts again at each head. A share's
// tail is the total of its items after its last offset, and its carry is the total of the earlier
// shares' items in its first segment. The order of operands is fixed, so float sums repeat.
//
// Offsets may be bad. The search's result never falls as its goal rises, even then, so each offset
// belongs to exactly one share, which checks it. A share that makes no sense has no items.
//
// Barriers: in mark_heads, one orders the clearing of the bits before their setting, and one their
// setting before their reads. In scan_vectors, the first orders the writes by row before the reads
// by run, and the last the writes by run before the reads by row. The one in scan_stretches orders
// the writes of the waves' totals before their reads. In carry_through, each frees the scratch.
#pragma once
#include "lockstep/tile_scan.inc"

#define SHARE (TILE - ALIGN + 1)

// The first offset at `place` or later in the merged list. Three probes a step wait for memory half
// as often as one does.
LOCKSTEP_FUNCTION u32 first_offset_from(IN_GLOBAL const OFFSET* offsets, u32 count, u64 place) {
  u32 least = 0;
  u32 most = count;
  while (least < most) {
    u32 probes[3];
    bool is_before[3];
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < 3; ++i) {
      probes[i] = least + (u32)((u64)(most - least) * (i + 1) / 4);
      is_before[i] = (u64)offsets[probes[i]] + probes[i] < place;
    }
    bool has_ended = false;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < 3; ++i) {
      if (!has_ended && is_before[i]) least = probes[i] + 1;
      if (!has_ended && !is_before[i]) most = probes[i];
      has_ended |= !is_before[i];
    }
  }
  return least;
}

// It also empties the `status_words` words that a single pass has for each share.
GROUP_KERNEL void list_shares(IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                              IN_GLOBAL u32* firsts, u64 firsts_offset, IN_GLOBAL u32* fault,
                              u64 fault_offset, IN_GLOBAL u64* status, u64 status_offset,
                              u32 offset_count, u64 shares, u32 status_words, u64 first_group) {
  allow_next_launch();
  const u64 share = (first_group + group_index()) * WG + item_index();
  if (share > shares) return;
  if (share == 0) fault[fault_offset] = 0;
  for (u32 word = 0; share < shares && word < status_words; ++word)
    status[status_offset + share * status_words + word] = 0;
  firsts[firsts_offset + share] =
      share == shares ? offset_count
                      : first_offset_from(offsets + offsets_offset, offset_count, share * SHARE);
}

typedef struct Share {
  u32 first_offset;
  u32 end_offset;
  u64 first_item;
  u32 item_count;
} Share;

LOCKSTEP_FUNCTION Share share_at(IN_GLOBAL const u32* firsts, u64 number, u32 offset_count, u64 n) {
  Share share;
  share.first_offset = firsts[number];
  share.end_offset = firsts[number + 1];
  const u64 begin = number * SHARE - share.first_offset;
  const u64 end = min((number + 1) * SHARE, n + offset_count) - share.end_offset;
  const bool makes_sense = begin <= end && end <= n && end - begin <= SHARE;
  share.first_item = makes_sense ? begin : 0;
  share.item_count = makes_sense ? (u32)(end - begin) : 0;
  return share;
}

LOCKSTEP_FUNCTION bool has_offsets(Share share) { return share.first_offset < share.end_offset; }

// The share `distance` further on. It is empty if there is none, or `distance` is 0.
LOCKSTEP_FUNCTION Share share_ahead(IN_GLOBAL const u32* firsts, u64 number, u32 distance,
                                    u32 offset_count, u64 n) {
  const Share none = {0, 0, 0, 0};
  const bool exists = distance > 0 && (number + distance) * SHARE < n + offset_count;
  return exists ? share_at(firsts, number + distance, offset_count, n) : none;
}

// Its group will read them a few rows at a time, and would wait for memory at each step.
LOCKSTEP_FUNCTION void prefetch_offsets(IN_GLOBAL const OFFSET* offsets, Share share) {
  group_prefetch((IN_GLOBAL const u8*)(offsets + share.first_offset),
                 min(share.end_offset - share.first_offset, (u32)SHARE) * (u32)sizeof(OFFSET));
}

// Loads places `from` up to `to` of a tile, and pads with the identity. Nothing uses a vector until
// all have been asked for, so that their loads overlap.
LOCKSTEP_FUNCTION void load_places(IN_GLOBAL const T* tile, u32 from, u32 to, ACC items[ITEMS]) {
  const bool is_aligned = (u64)tile % sizeof(IN_WORDS) == 0;
  InVector vectors[ROWS];
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) {
    const u32 place = (row * WG + item_index()) * VECTOR;
    if (is_aligned && place >= from && place + VECTOR <= to)
      vectors[row].words = load_vector(tile, row).words;
  }
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) {
    const u32 place = (row * WG + item_index()) * VECTOR;
    if (is_aligned && place >= from && place + VECTOR <= to) {
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = TRANSFORM(vectors[row].items[i]);
    } else {
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) {
        items[row * VECTOR + i] =
            place + i >= from && place + i < to ? TRANSFORM(tile[place + i]) : IDENTITY;
      }
    }
  }
}

// Some consecutive items: the total from the last head among them, or of all if there is none.
typedef struct Stretch {
  ACC total;
  u32 has_head;
} Stretch;

LOCKSTEP_FUNCTION Stretch stretch_of(ACC total, u32 has_head) {
  const Stretch stretch = {total, has_head};
  return stretch;
}

LOCKSTEP_FUNCTION Stretch joined(Stretch earlier, Stretch later) {
  return stretch_of(later.has_head != 0 ? later.total : OP(earlier.total, later.total),
                    earlier.has_head | later.has_head);
}

typedef struct StretchScratch {
  GroupScratch group;
  u32 wave_has_head[MAX_WAVES];
} StretchScratch;

typedef struct StretchScan {
  Stretch before;  // the work-items before this one
  Stretch all;
} StretchScan;

LOCKSTEP_FUNCTION Stretch stretch_from_below(Stretch own, u32 delta,
                                             IN_LOCAL StretchScratch* scratch) {
  const ACC total = shuffle_up(own.total, delta, &scratch->group);
  return stretch_of(total, shuffle_word_up(own.has_head, delta, scratch->group.lanes));
}

// As group_scan, with `carry` before the first work-item.
LOCKSTEP_FUNCTION StretchScan scan_stretches(Stretch own, ACC carry,
                                             IN_LOCAL StretchScratch* scratch) {
  UNROLL_IF_CHEAP
  for (u32 delta = 1; delta < WAVE_SPAN; delta *= 2) {
    const Stretch earlier = stretch_from_below(own, delta, scratch);
    if (lane_index() >= delta) own = joined(earlier, own);
  }
  const Stretch before_lane = stretch_from_below(own, 1, scratch);
  if (lane_index() == lane_count() - 1) {
    scratch->group.waves[wave_index()] = own.total;
    scratch->wave_has_head[wave_index()] = own.has_head;
  }
  group_barrier();
  StretchScan scan;
  scan.all = stretch_of(carry, 0);
  scan.before = scan.all;
  for (u32 wave = 0; wave < wave_count(); ++wave) {
    if (wave == wave_index()) scan.before = scan.all;
    scan.all =
        joined(scan.all, stretch_of(scratch->group.waves[wave], scratch->wave_has_head[wave]));
  }
  if (lane_index() > 0) scan.before = joined(scan.before, before_lane);
  return scan;
}

typedef struct ShareScratch {
  StretchScratch stretches;
  ACC vectors[SLOT(ROWS * WG)];
  u32 heads[(TILE + 31) / 32];
} ShareScratch;

// A bit for each of a vector's items.
LOCKSTEP_FUNCTION u32 heads_of(u32 vector, IN_LOCAL const ShareScratch* scratch) {
  const u32 place = vector * VECTOR;
  return (scratch->heads[place / 32] >> (place % 32)) & ((1u << VECTOR) - 1);
}

// Where segments are short, a work-item has many offsets. It waits for so many at a time.
#define OFFSET_ROWS 4

typedef struct OffsetRows {
  OFFSET offsets[OFFSET_ROWS];
  OFFSET previous[OFFSET_ROWS];
} OffsetRows;

// The share's offset number `first`, and those that follow it WG apart, each with the one before
// it.
LOCKSTEP_FUNCTION OffsetRows load_offsets(IN_GLOBAL const OFFSET* offsets, Share share, u32 first) {
  OffsetRows rows;
  const u32 index = share.first_offset + first;
  offsets += index;
  LOCKSTEP_UNROLL
  for (i32 row = 0; row < OFFSET_ROWS; ++row) {
    const bool exists = row * WG < share.end_offset - index;
    rows.offsets[row] = exists ? offsets[row * WG] : 0;
    rows.previous[row] = exists && (row > 0 || index > 0) ? offsets[row * WG - 1] : 0;
  }
  return rows;
}

// Checks the share's offsets, and sets the bit of each. Its first item is at `start` in the tile.
LOCKSTEP_FUNCTION void mark_heads(IN_GLOBAL const OFFSET* offsets, Share share, u32 start, u64 n,
                                  IN_GLOBAL u32* fault, IN_LOCAL ShareScratch* scratch) {
  for (u32 word = item_index(); word * 32 < TILE; word += WG) scratch->heads[word] = 0;
  group_barrier();
  u32 last_bad = 0;
  const u32 count = share.end_offset - share.first_offset;
#pragma unroll 1
  for (u64 first = item_index(); first < count; first += OFFSET_ROWS * WG) {
    const OffsetRows rows = load_offsets(offsets, share, (u32)first);
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < OFFSET_ROWS; ++row) {
      const u32 own = (u32)first + row * WG;
      if (own >= count) break;
      const u64 offset = rows.offsets[row];
      const u64 previous = rows.previous[row];
      if (offset > n || offset < previous) last_bad = share.first_offset + own + 1;
      // Of equal offsets only the first adds the bit.
      const bool is_new = own == 0 || offset != previous;
      const u32 place = start + (u32)(offset - share.first_item);
      if (is_new && offset - share.first_item <= share.item_count && place < TILE)
        local_add(&scratch->heads[place / 32], 1u << place % 32);
    }
  }
  if (last_bad != 0) global_max(fault, last_bad);
  group_barrier();
}

// Leaves in `vectors` the running total before each vector, and gives the one after the last. It
// starts from the identity, and again from `init` at each head.
LOCKSTEP_FUNCTION ACC scan_vectors(const ACC items[ITEMS], ACC init,
                                   IN_LOCAL ShareScratch* scratch) {
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) {
    const u32 heads = heads_of(row * WG + item_index(), scratch);
    ACC total = IDENTITY;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < VECTOR; ++i)
      total = OP((heads >> i & 1) != 0 ? init : total, items[row * VECTOR + i]);
    scratch->vectors[row_slot(row)] = total;
  }
  group_barrier();
  Stretch vectors[ROWS];
  Stretch run = stretch_of(IDENTITY, 0);
  LOCKSTEP_UNROLL
  for (u32 step = 0; step < ROWS; ++step) {
    vectors[step] =
        stretch_of(scratch->vectors[run_slot(step)], heads_of(item_index() * ROWS + step, scratch));
    run = joined(run, vectors[step]);
  }
  StretchScan scan = scan_stretches(run, IDENTITY, &scratch->stretches);
  LOCKSTEP_UNROLL
  for (u32 step = 0; step < ROWS; ++step) {
    scratch->vectors[run_slot(step)] = scan.before.total;
    scan.before = joined(scan.before, vectors[step]);
  }
  group_barrier();
  return scan.all.total;
}

// Works out the carries of the group's `chunk` shares. The group first folds the tails of all the
// earlier shares that its first segment passes through, so no group waits for another.
LOCKSTEP_FUNCTION void carry_through(IN_GLOBAL const OFFSET* offsets, IN_GLOBAL const u32* firsts,
                                     IN_GLOBAL const ACC* tails, IN_GLOBAL ACC* carries, u64 shares,
                                     u64 chunk, IN_LOCAL StretchScratch* scratch) {
  const u64 begin = group_index() * chunk;
  const u64 end = min(begin + chunk, shares);
  const u32 offset = firsts[begin];
  const u64 opened_in =
      offset == 0 ? 0 : min(((u64)offsets[offset - 1] + offset - 1) / SHARE, begin);
  const u64 each = (begin - opened_in + WG - 1) / WG;
  const u64 own = opened_in + item_index() * each;
  ACC carry = IDENTITY;
  // PoCL vectorises this loop, and would then warn that it cannot unroll it.
#if NATIVE
#pragma unroll 8
#endif
  for (u64 share = own; share < min(own + each, begin); ++share) carry = OP(carry, tails[share]);
  carry = group_reduce(carry, &scratch->group);

  for (u64 step = begin; step < end; step += WG) {
    group_barrier();
    const u64 share = step + item_index();
    const Stretch tail = share < end ? stretch_of(tails[share], firsts[share + 1] != firsts[share])
                                     : stretch_of(IDENTITY, 0);
    const StretchScan scan = scan_stretches(tail, carry, scratch);
    if (share < end) carries[share] = scan.before.total;
    carry = scan.all.total;
  }
}

// What the two segmented scans have in common: a share is scanned as if nothing came before it, and
// its carry is added as it is stored. The barriers are those of segment_shares.inc.
#pragma once
#include "lockstep/segment_shares.inc"

// Where among the share's items its tail begins.
LOCKSTEP_FUNCTION u32 tail_begin(Share share, IN_GLOBAL const OFFSET* offsets) {
  if (!has_offsets(share)) return 0;
  return (u32)min(offsets[share.end_offset - 1] - share.first_item, (u64)share.item_count);
}

// A share in its tile.
typedef struct Placement {
  u32 start;         // of its first item
  u32 first_head;    // or TILE
  bool starts_anew;  // at an offset that is the last entry of an earlier share
} Placement;

// The tile is aligned where the share's results go.
LOCKSTEP_FUNCTION Placement placement_of(Share share, IN_GLOBAL const OFFSET* offsets,
                                         IN_GLOBAL const ACC* out) {
  Placement placement;
  placement.start = (u32)((u64)(out + share.first_item) / ACC_BYTES % ALIGN);
  const u64 head = has_offsets(share) ? offsets[share.first_offset] - share.first_item : TILE;
  placement.first_head = (u32)min(placement.start + head, (u64)TILE);
  placement.starts_anew =
      (share.first_offset == 0 ? 0 : offsets[share.first_offset - 1]) == share.first_item;
  return placement;
}

LOCKSTEP_FUNCTION void store_row(IN_GLOBAL ACC* tile, u32 row, u32 from, u32 to,
                                 OutVector results) {
  const u32 place = (row * WG + item_index()) * VECTOR;
  if ((u64)tile % sizeof(OUT_WORDS) == 0 && place >= from && place + VECTOR <= to) {
#if VECTOR * ACC_BYTES == 16
    store_once((IN_GLOBAL OUT_WORDS*)(tile + place), results.words);
#else
    *(IN_GLOBAL OUT_WORDS*)(tile + place) = results.words;
#endif
  } else {
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < VECTOR; ++i) {
      if (place + i >= from && place + i < to) tile[place + i] = results.items[i];
    }
  }
}

// It follows scan_vectors. `carry` is the running total before the share.
LOCKSTEP_FUNCTION void store_share(IN_GLOBAL ACC* out, const ACC items[ITEMS], Share share,
                                   Placement placement, ACC carry, ACC init, u32 exclusive,
                                   ACC first_exclusive, IN_LOCAL const ShareScratch* scratch) {
  const u32 start = placement.start;
  out += (i64)share.first_item - start;
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) {
    const u32 vector = row * WG + item_index();
    u32 heads = heads_of(vector, scratch);
    if (placement.starts_anew && vector == start / VECTOR) heads |= 1u << start % VECTOR;
    ACC before = scratch->vectors[row_slot(row)];
    if (vector <= placement.first_head / VECTOR) before = OP(carry, before);
    OutVector results;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < VECTOR; ++i) {
      const bool is_head = (heads >> i & 1) != 0;
      const ACC through = OP(is_head ? init : before, items[row * VECTOR + i]);
      results.items[i] = exclusive == 0 ? through : is_head ? first_exclusive : before;
      before = through;
    }
    store_row(out, row, start, start + share.item_count, results);
  }
}

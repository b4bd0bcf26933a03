// Counting and scattering by pivots, after Leischner, Osipov and Sanders, "GPU Sample Sort" (2010).
// Counters are local atomics.
//
// A staged scatter first orders a tile by bucket in local memory, so that neighbouring work-items
// write neighbouring items. It takes each run's place from a cursor that all groups share: with a
// stream of short runs for every group and bucket, each run would cost a trip to memory of its own.
// A direct scatter writes each item from where it was read, within its group's offsets.
//
// Barriers: each is described where it stands.
#include "lockstep/bucket_search.inc"
#include "lockstep/group.inc"

#define TILE (WG * ITEMS)

// One group's work.
typedef struct Share {
  u64 begin;
  u64 end;
  u64 segment;
  u64 first_count;  // the index of its count for bucket 0
} Share;

// A `length` of 0 deals the segment evenly.
LOCKSTEP_FUNCTION Share share_of(u64 group, IN_GLOBAL const u64* segments, u64 whole_size,
                                 u32 buckets, u32 shares, u64 length) {
  Share share;
  share.segment = group / shares;
  const Segment segment = segment_at(segments, share.segment, whole_size);
  if (length == 0) length = (segment.size + 32 * (u64)shares - 1) / (32 * (u64)shares) * 32;
  share.begin = segment.begin + min(group % shares * length, segment.size);
  share.end = min(share.begin + length, segment.begin + segment.size);
  share.first_count = share.segment * buckets * shares + group % shares;
  return share;
}

LOCKSTEP_FUNCTION Ruler prepare_buckets(IN_GLOBAL const K* pivots, u32 buckets,
                                        IN_LOCAL SearchTables* tables, IN_LOCAL u32* counts) {
  for (u32 bucket = item_index(); bucket < buckets; bucket += WG) counts[bucket] = 0;
  const Ruler ruler = prepare_search(pivots, buckets, tables);
  group_barrier();  // The tables and the counters are ready before the first search.
  return ruler;
}

LOCKSTEP_FUNCTION i32 tile_size(u64 first, u64 end) { return (i32)min(end - first, (u64)TILE); }

// Loads the tile's items, striped. Returns how far the tile reaches beyond this work-item's first.
LOCKSTEP_FUNCTION i32 load_striped(IN_GLOBAL const K* in, i32 size, K items[ITEMS]) {
  const i32 left = size - (i32)item_index();
  in += item_index();
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) items[held] = held * WG < left ? in[held * WG] : 0;
  return left;
}

GROUP_KERNEL void count_buckets(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL const K* pivots,
                                u64 pivots_offset, IN_GLOBAL const u64* segments,
                                u64 segments_offset, IN_GLOBAL u64* counts_out, u64 counts_offset,
                                u64 whole_size, u32 buckets, u32 shares, u64 first_group) {
  GROUP_LOCAL SearchTables tables;
  GROUP_LOCAL u32 counts[MOST_BUCKETS];
  const Share share = share_of(first_group + group_index(), segments + segments_offset, whole_size,
                               buckets, shares, 0);
  pivots += pivots_offset + share.segment * buckets;
  const Ruler ruler = prepare_buckets(pivots, buckets, &tables, counts);
  for (u64 first = share.begin; first < share.end; first += TILE) {
    K items[ITEMS];
    u32 found[ITEMS];
    const i32 left = load_striped(in + in_offset + first, tile_size(first, share.end), items);
    find_buckets(pivots, buckets, ruler, &tables, items, found);
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held) {
      if (held * WG < left) local_increment(&counts[found[held]]);
    }
  }
  group_barrier();  // Every item is counted before the counts are read.
  for (u32 bucket = item_index(); bucket < buckets; bucket += WG) {
    counts_out[counts_offset + share.first_count + (u64)bucket * shares] = counts[bucket];
  }
}

GROUP_KERNEL void find_starts(IN_GLOBAL const u64* counts, u64 counts_offset,
                              IN_GLOBAL const u64* offsets, u64 offsets_offset,
                              IN_GLOBAL u64* starts, u64 starts_offset, u32 buckets, u32 shares) {
  const u64 last = (u64)buckets * shares - 1;
  for (u32 bucket = item_index(); bucket <= buckets; bucket += WG) {
    starts[starts_offset + bucket] =
        bucket < buckets ? offsets[offsets_offset + (u64)bucket * shares]
                         : offsets[offsets_offset + last] + counts[counts_offset + last];
  }
}

// Where a segment's offsets must move to: they run on through all segments, as if there were no
// gaps between them.
LOCKSTEP_FUNCTION u64 gaps_before(u64 number, IN_GLOBAL const u64* segments, u64 whole_size,
                                  IN_GLOBAL const u64* offsets, u32 buckets, u32 shares) {
  return segment_at(segments, number, whole_size).begin - offsets[number * buckets * shares];
}

#if IS_STAGED
typedef struct Stage {
  GroupScratch group;
  INDEX places[MOST_BUCKETS];  // where slot 0 would go, if it were of this bucket
  K items[TILE];
  u16 buckets[STAGES_BUCKETS ? TILE : 1];  // where there is no room, they are searched for again
} Stage;

// One group for each segment.
GROUP_KERNEL void start_cursors(IN_GLOBAL const u64* segments, u64 segments_offset,
                                IN_GLOBAL const u64* offsets, u64 offsets_offset,
                                IN_GLOBAL INDEX* cursors, u64 cursors_offset, u64 whole_size,
                                u32 buckets, u32 shares, u64 first_group) {
  const u64 number = first_group + group_index();
  offsets += offsets_offset;
  const u64 gaps =
      gaps_before(number, segments + segments_offset, whole_size, offsets, buckets, shares);
  for (u64 bucket = number * buckets + item_index(); bucket < (number + 1) * buckets;
       bucket += WG) {
    cursors[cursors_offset + bucket] = (INDEX)(offsets[bucket * shares] + gaps);
  }
}

// Orders the tile by bucket in the stage, with its padding last, and reserves each bucket's run.
// `counts` is zero before and after. Padding takes every step, since a branch for each item would
// keep a work-item's accesses from overlapping.
LOCKSTEP_FUNCTION void stage_tile(IN_GLOBAL INDEX* cursors, u32 buckets, const K items[ITEMS],
                                  u32 found[ITEMS], i32 left, IN_LOCAL u32* counts,
                                  IN_LOCAL Stage* stage) {
  // In sorted input, a whole wave's items are of one bucket.
  if (wave_agrees((ITEMS - 1) * WG < left ? found[0] : ~item_index())) {
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held)
      found[held] |= increment_together(counts, found[held]) << 12;
  } else {
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held) {
      found[held] |= local_add(&counts[found[held]], held * WG < left ? 1 : 0) << 12;
    }
  }
  group_barrier();  // Every item has its rank before the counts are scanned.

  // Each count becomes its bucket's first slot. Any order of the buckets will do.
  u32 total = 0;
  for (u32 bucket = item_index(); bucket < buckets; bucket += WG) total += counts[bucket];
  u32 slot = group_scan(total, &stage->group).before;
  for (u32 bucket = item_index(); bucket < buckets; bucket += WG) {
    const u32 count = counts[bucket];
    if (count > 0) stage->places[bucket] = ADVANCE_CURSOR(cursors + bucket, count) - slot;
    counts[bucket] = slot;
    slot += count;
  }
  group_barrier();  // The first slots are written before they are read.

  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    const u32 ranked = counts[found[held] & 0xfff] + (found[held] >> 12);
    const u32 place = held * WG < left ? ranked : held * WG + item_index();
    stage->items[place] = items[held];
    if (STAGES_BUCKETS) stage->buckets[place] = (u16)(found[held] & 0xfff);
  }
  group_barrier();  // The tile is staged before it is read, and the slots are read before they go.
  for (u32 bucket = item_index(); bucket < buckets; bucket += WG) counts[bucket] = 0;
}

LOCKSTEP_FUNCTION void write_staged(IN_GLOBAL K* out, IN_GLOBAL const K* pivots, u32 buckets,
                                    Ruler ruler, IN_LOCAL const SearchTables* tables, i32 left,
                                    IN_LOCAL const Stage* stage) {
  K items[ITEMS];
  u32 found[ITEMS];
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    items[held] = stage->items[held * WG + item_index()];
    if (STAGES_BUCKETS) found[held] = stage->buckets[held * WG + item_index()];
  }
  if (!STAGES_BUCKETS) find_buckets(pivots, buckets, ruler, tables, items, found);
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < ITEMS; ++held) {
    const INDEX place = stage->places[found[held]] + held * WG + item_index();
    if (held * WG < left) out[place] = items[held];
  }
}
#endif

// `table` is the cursors of a staged scatter, and the offsets of a direct one. A staged scatter's
// shares are shorter than 2^31.
GROUP_KERNEL void scatter_buckets(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL const K* pivots,
                                  u64 pivots_offset, IN_GLOBAL const u64* segments,
                                  u64 segments_offset, IN_GLOBAL INDEX* table, u64 table_offset,
                                  IN_GLOBAL K* out, u64 out_offset, u64 whole_size, u32 buckets,
                                  u32 shares, u64 length, u64 first_group) {
  GROUP_LOCAL SearchTables tables;
  GROUP_LOCAL u32 counts[MOST_BUCKETS];
#if IS_STAGED
  GROUP_LOCAL Stage stage;
#endif
  segments += segments_offset;
  const Share share =
      share_of(first_group + group_index(), segments, whole_size, buckets, shares, length);
  if (share.begin == share.end) return;
  pivots += pivots_offset + share.segment * buckets;
  table += table_offset;
  out += out_offset;
  const Ruler ruler = prepare_buckets(pivots, buckets, &tables, counts);
#if IS_STAGED
  in += in_offset + share.begin;
  table += share.segment * buckets;
  // NVIDIA's OpenCL makes a slower loop of 64-bit bounds.
  for (i32 rest = (i32)(share.end - share.begin); rest > 0; rest -= TILE, in += TILE) {
    K items[ITEMS];
    u32 found[ITEMS];
    const i32 left = load_striped(in, min(rest, (i32)TILE), items);
    find_buckets(pivots, buckets, ruler, &tables, items, found);
    stage_tile(table, buckets, items, found, left, counts, &stage);
    write_staged(out, pivots, buckets, ruler, &tables, left, &stage);
    group_barrier();  // The counts are zero before the next tile's ranks.
  }
#else
  for (u64 first = share.begin; first < share.end; first += TILE) {
    K items[ITEMS];
    u32 found[ITEMS];
    const i32 left = load_striped(in + in_offset + first, tile_size(first, share.end), items);
    find_buckets(pivots, buckets, ruler, &tables, items, found);
    const u64 gaps = gaps_before(share.segment, segments, whole_size, table, buckets, shares);
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held) {
      if (held * WG >= left) continue;
      const u64 start = table[share.first_count + (u64)found[held] * shares] + gaps;
      out[start + local_increment(&counts[found[held]])] = items[held];
    }
  }
#endif
}

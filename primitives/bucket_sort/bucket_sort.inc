// What a bucket sort needs beyond the bucket stages. After each level of partitioning, the buckets
// are listed as leaves (neighbours that together fit one tile), runs (large, but all of one key)
// and segments for the next level. The barriers are those of sort_by_cells.
#include "lockstep/cell_sort.inc"
#include "lockstep/pivots.inc"

// Counters, as in the plan.
#define LEAVES 0
#define RUNS 1
#define SEGMENTS 2
#define SEGMENT_TILES 3
#define MOST_SEGMENT_TILES 4
#define LAST_BEGIN 5

// NVIDIA's OpenCL takes longer over a fill than over a launch.
GROUP_KERNEL void clear_counters(IN_GLOBAL u32* counters, u64 counters_offset, u64 first_group) {
  for (u32 counter = item_index(); counter <= LAST_BEGIN; counter += WG)
    counters[counters_offset + counter] = 0;
}

// Pivots evenly spaced over each segment's range of words, which shrinks whatever the data is.
GROUP_KERNEL void spread_pivots(IN_GLOBAL K* pivots, u64 pivots_offset,
                                IN_GLOBAL const u64* segments, u64 segments_offset, u64 whole_size,
                                u32 buckets, u64 first_group) {
  const u64 number = first_group + group_index();
  const Segment segment = segment_at(segments + segments_offset, number, whole_size);
  const u64 range = segment.most - segment.least;
  for (u32 next = 1 + item_index(); next < buckets; next += WG) {
    const WORD pivot = (WORD)(segment.least + min(next * (range / buckets + 1), range));
    pivots[pivots_offset + number * buckets + next - 1] = FROM_WORD(pivot);
  }
}

LOCKSTEP_FUNCTION void append_segment(IN_GLOBAL u64* list, IN_GLOBAL u32* counter,
                                      Segment segment) {
  list += 4 * (u64)global_add(counter, 1);
  list[0] = segment.begin;
  list[1] = segment.size;
  list[2] = segment.least;
  list[3] = segment.most;
}

LOCKSTEP_FUNCTION void append_unsorted(IN_GLOBAL u64* list, IN_GLOBAL u32* counters,
                                       Segment segment) {
  append_segment(list, counters + SEGMENTS, segment);
  global_add(counters + SEGMENT_TILES, (u32)((segment.size + TILE - 1) / TILE));
  global_max(counters + MOST_SEGMENT_TILES, (u32)((segment.size + TILE - 1) / TILE));
}

// Starts a sort of ranges in place. Each is a beginning and a size.
GROUP_KERNEL void list_ranges(IN_GLOBAL const u64* ranges, u64 ranges_offset, IN_GLOBAL u64* leaves,
                              u64 leaves_offset, IN_GLOBAL u64* segments, u64 segments_offset,
                              IN_GLOBAL u32* counters, u64 counters_offset, u64 count,
                              u64 first_group) {
  const u64 index = (first_group + group_index()) * WG + item_index();
  if (index >= count) return;
  Segment range;
  range.begin = ranges[ranges_offset + 2 * index];
  range.size = ranges[ranges_offset + 2 * index + 1];
  if (index + 1 == count) counters[counters_offset + LAST_BEGIN] = (u32)range.begin;
  range.least = 0;
  range.most = LARGEST_WORD;
  if (range.size > TILE) {
    append_unsorted(segments + segments_offset, counters + counters_offset, range);
  } else if (range.size > 1) {
    append_segment(leaves + leaves_offset, counters + counters_offset + LEAVES, range);
  }
}

// Each work-item lists `listed` consecutive buckets.
GROUP_KERNEL void list_buckets(IN_GLOBAL const K* pivots, u64 pivots_offset, IN_GLOBAL u64* tables,
                               u64 offsets_at, u64 segments_at, u64 leaves_at, u64 runs_at,
                               u64 next_segments_at, IN_GLOBAL u32* counters, u64 counters_offset,
                               u64 whole_size, u64 segments, u32 buckets, u32 shares, u32 listed,
                               u64 first_group) {
  const u32 listers = (buckets + listed - 1) / listed;
  const u64 lister = (first_group + group_index()) * WG + item_index();
  const u64 number = lister / listers;
  if (number >= segments) return;
  const Segment segment = segment_at(tables + segments_at, number, whole_size);
  IN_GLOBAL const u64* offsets = tables + offsets_at + number * buckets * shares;
  pivots += pivots_offset + number * buckets;
  counters += counters_offset;

  const u32 first = (u32)(lister % listers) * listed;
  Segment leaf = segment;
  leaf.begin += offsets[(u64)first * shares] - offsets[0];
  leaf.size = 0;
  for (u32 index = first; index < min(first + listed, buckets); ++index) {
    const bool is_last = index + 1 == buckets;
    Segment bucket = segment;
    bucket.begin = leaf.begin + leaf.size;
    bucket.size = segment.begin - bucket.begin +
                  (is_last ? segment.size : offsets[(u64)(index + 1) * shares] - offsets[0]);
    if (bucket.size == 0) continue;
    if (index > 0) bucket.least = max(bucket.least, (u64)pivot_at(pivots, index - 1));
    if (!is_last) bucket.most = min(bucket.most, (u64)pivot_at(pivots, index) - 1);
    if (leaf.size + bucket.size <= TILE) {
      if (leaf.size == 0) leaf.least = bucket.least;
      leaf.most = bucket.most;
      leaf.size += bucket.size;
      continue;
    }
    if (leaf.size > 0) append_segment(tables + leaves_at, counters + LEAVES, leaf);
    leaf = bucket;
    if (bucket.size <= TILE) continue;

    leaf.begin += bucket.size;
    leaf.size = 0;
    if (bucket.least == bucket.most) {
      append_segment(tables + runs_at, counters + RUNS, bucket);
    } else {
      append_unsorted(tables + next_segments_at, counters, bucket);
    }
  }
  if (leaf.size > 0) append_segment(tables + leaves_at, counters + LEAVES, leaf);
}

// `out` may be `in`.
GROUP_KERNEL void sort_leaves(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* out,
                              u64 out_offset, IN_GLOBAL const u64* leaves, u64 leaves_offset,
                              u64 whole_size, u64 first_group) {
  GROUP_LOCAL CellScratch scratch;
  const Segment leaf = segment_at(leaves + leaves_offset, first_group + group_index(), whole_size);
  sort_by_cells(in + in_offset + leaf.begin, out + out_offset + leaf.begin, (u32)leaf.size,
                (WORD)leaf.least, (WORD)leaf.most, &scratch);
}

GROUP_KERNEL void fill_runs(IN_GLOBAL K* out, u64 out_offset, IN_GLOBAL const u64* runs,
                            u64 runs_offset, u32 shares, u64 first_group) {
  const u64 group = first_group + group_index();
  const Segment run = segment_at(runs + runs_offset, group / shares, 0);
  for (u64 index = group % shares * WG + item_index(); index < run.size;
       index += (u64)shares * WG) {
    out[out_offset + run.begin + index] = FROM_WORD((WORD)run.least);
  }
}

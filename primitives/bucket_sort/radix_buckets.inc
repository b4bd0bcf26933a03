// The end of a hybrid sort. The passes have left the keys in the order of their buckets, and one
// more read and write puts each bucket in order.
//
// How it works. A group has a share of the array, and owns the buckets that begin in it. It sorts
// them a window at a time (radix_window.inc), which is as many whole buckets as fit a tile. Where
// the keys have a gap, a window's cells are wide, and some are crowded. That window is tried again
// with half of its buckets.
//
// A bucket that is larger than a tile is only listed, in chunks of a tile. A second launch sorts
// each chunk where it lies, and a third merges them: a key's place is its own in its chunk, plus
// the number of smaller keys that a binary search finds in each other chunk.
//
// Barriers: those of radix_window.inc and group_reduce, and one that frees the scratch after each.
#include "lockstep/radix_window.inc"

#define CROWDED_CELL 32

// The keys in the order of their buckets.
typedef struct Buckets {
  IN_GLOBAL const K* keys;
  u32 n;
  Ruler ruler;
  u32 shift;  // from the top of a reading to its bucket
} Buckets;

typedef struct Chunk {
  u32 begin;
  u32 bucket_begin;
  u32 bucket_end;
} Chunk;

LOCKSTEP_FUNCTION Buckets buckets_of(IN_GLOBAL const K* keys, u32 n, IN_GLOBAL const u32* header) {
  const Buckets buckets = {keys, n, chosen_ruler(header), 32 - 8 * (PASSES - header[LOW_DIGITS])};
  return buckets;
}

LOCKSTEP_FUNCTION u32 bucket_at(u32 at, Buckets buckets) {
  return top_of_reading(TO_WORD(buckets.keys[(u64)at * SPACING]), buckets.ruler) >> buckets.shift;
}

// Where the bucket of the key before `at` ends, or `at` unless it `goes_on`. The whole group calls
// it together.
LOCKSTEP_FUNCTION u32 end_of_bucket(u32 at, bool goes_on, Buckets buckets,
                                    IN_LOCAL GroupScratch* scratch) {
  const u32 bucket = goes_on ? bucket_at(at - 1, buckets) : 0;
  // It strides while all work-items find the bucket, and then steps.
  for (u32 stride = goes_on ? ITEMS : 0; stride > 0;) {
    const u64 probe = at + (u64)(item_index() + 1) * stride - 1;
    const bool is_inside = probe < buckets.n && bucket_at((u32)probe, buckets) == bucket;
    const u32 inside = group_reduce(is_inside ? 1 : 0, scratch);
    group_barrier();
    at += inside * stride;
    if (inside < WG) stride = stride > 1 ? 1 : 0;
  }
  return at;
}

LOCKSTEP_FUNCTION void list_chunks(u32 begin, u32 end, IN_GLOBAL Chunk* chunks,
                                   IN_GLOBAL u32* listed) {
  for (u64 at = begin + (u64)item_index() * TILE; at < end; at += WG * TILE) {
    const Chunk chunk = {(u32)at, begin, end};
    chunks[global_add(listed, 1)] = chunk;
  }
}

// As count_into_cells, for the buckets from `first` up to `stop`.
LOCKSTEP_FUNCTION u32 count_buckets(Held* own, u32 loaded, u32 first, u32 stop, Buckets buckets,
                                    IN_LOCAL WindowScratch* scratch) {
  return count_into_cells(own, loaded, buckets.ruler, first << buckets.shift,
                          ((stop - first) << buckets.shift) - 1, scratch);
}

GROUP_KERNEL void order_buckets(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to,
                                u64 to_offset, IN_GLOBAL const V* values_from,
                                u64 values_from_offset, IN_GLOBAL V* values_to,
                                u64 values_to_offset, IN_GLOBAL u32* header, u64 header_offset,
                                IN_GLOBAL u32* chunks, u64 chunks_offset, u32 n, u64 first_group) {
  GROUP_LOCAL WindowScratch scratch;
  allow_next_launch();
  await_previous_launch();
  header += header_offset;
  if (header[LOW_DIGITS] == 0) return;
  const Buckets buckets = buckets_of(from + from_offset, n, header);
  const u32 share_begin = (u32)((u64)n * group_index() / group_count());
  const u32 share_end = (u32)((u64)n * (group_index() + 1) / group_count());
  const u32 share_stop = bucket_at(share_end - 1, buckets) + 1;
  u32 begin = end_of_bucket(share_begin, share_begin > 0, buckets, &scratch.group);

  // The window has the buckets from `first` up to `stop`, which a second try lowers by `limit`.
  for (u32 limit = share_stop; begin < share_end;) {
    const u32 loaded = min(n - begin, (u32)TILE);
    Held own;
    load_window(buckets.keys + (u64)begin * SPACING, loaded, &own);
    const u32 first = bucket_at(begin, buckets);
    const u32 stop = loaded < n - begin ? min(limit, bucket_at(begin + loaded, buckets)) : limit;
    limit = share_stop;
    // A window that is not to be sorted has no keys, which keeps the barriers out of branches.
    const bool is_large = stop == first;
    u32 count = count_buckets(&own, is_large ? 0 : loaded, first, stop, buckets, &scratch);
    // Only cells that are over twice as wide as the survey's can be to blame for a crowd.
    const u64 all_buckets = (u64)1 << (32 - buckets.shift);
    const bool has_wide_cells = (u64)(stop - first - 1) * n > 2 * CELLS * all_buckets;
    if (scratch.fullest_cell >= CROWDED_CELL && has_wide_cells) {
      limit = min(bucket_at(begin + count - 1, buckets) + 1, first + (stop - first) / 2);
      count = 0;
    }
    const Target target = {to + to_offset + begin, values_to + values_to_offset + begin, 1};
    sort_window(&own, count, values_from + values_from_offset + (u64)begin * SPACING, target,
                &scratch);
    const u32 end =
        end_of_bucket(begin + (is_large ? loaded : count), is_large, buckets, &scratch.group);
    if (is_large)
      list_chunks(begin, end, (IN_GLOBAL Chunk*)(chunks + chunks_offset), header + CHUNKS);
    begin = end;
    // It stands last, or PoCL 3.1 has every work-item follow the first through list_chunks.
    group_barrier();
  }
  end_with_early_return();
}

GROUP_KERNEL void sort_chunks(IN_GLOBAL K* keys, u64 keys_offset, IN_GLOBAL V* values,
                              u64 values_offset, IN_GLOBAL const u32* header, u64 header_offset,
                              IN_GLOBAL const u32* chunks, u64 chunks_offset, u32 n,
                              u64 first_group) {
  GROUP_LOCAL WindowScratch scratch;
  allow_next_launch();
  await_previous_launch();
  header += header_offset;
  for (u32 entry = group_index(); entry < header[CHUNKS]; entry += group_count()) {
    const Chunk chunk = ((IN_GLOBAL const Chunk*)(chunks + chunks_offset))[entry];
    const Buckets buckets = buckets_of(keys + keys_offset, n, header);
    const Target target = {keys + keys_offset + (u64)chunk.begin * SPACING,
                           values + values_offset + (u64)chunk.begin * SPACING, SPACING};
    const u32 count = min(chunk.bucket_end - chunk.begin, (u32)TILE);
    Held own;
    load_window(target.keys, count, &own);
    const u32 bucket = bucket_at(chunk.begin, buckets);
    count_buckets(&own, count, bucket, bucket + 1, buckets, &scratch);
    sort_window(&own, count, target.values, target, &scratch);
    group_barrier();
  }
}

// How many of `count` sorted keys are below `word`, or also equal to it.
LOCKSTEP_FUNCTION u32 keys_before(WORD word, bool counts_ties, IN_GLOBAL const K* keys, u32 count) {
  u32 least = 0;
  while (least < count) {
    const u32 middle = (least + count) / 2;
    const WORD other = TO_WORD(keys[middle * SPACING]);
    const bool is_before = other < word || (counts_ties && other == word);
    least = is_before ? middle + 1 : least;
    count = is_before ? count : middle;
  }
  return least;
}

// A group takes a row of WG keys at a time.
GROUP_KERNEL void merge_chunks(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to,
                               u64 to_offset, IN_GLOBAL const V* values_from,
                               u64 values_from_offset, IN_GLOBAL V* values_to, u64 values_to_offset,
                               IN_GLOBAL const u32* header, u64 header_offset,
                               IN_GLOBAL const u32* chunks, u64 chunks_offset, u64 first_group) {
  allow_next_launch();
  await_previous_launch();
  from += from_offset;
  for (u32 row = group_index(); row < header[header_offset + CHUNKS] * ITEMS;
       row += group_count()) {
    const Chunk chunk = ((IN_GLOBAL const Chunk*)(chunks + chunks_offset))[row / ITEMS];
    const u32 in_chunk = row % ITEMS * WG + item_index();
    const u64 at = (u64)chunk.begin + in_chunk;
    if (at >= chunk.bucket_end) continue;
    const K key = from[at * SPACING];
    u32 place = chunk.bucket_begin + in_chunk;
    for (u64 other = chunk.bucket_begin; other < chunk.bucket_end; other += TILE) {
      if (other == chunk.begin) continue;
      place += keys_before(TO_WORD(key), other < chunk.begin, from + other * SPACING,
                           (u32)min(chunk.bucket_end - other, (u64)TILE));
    }
    to[to_offset + place] = key;
    if (HAS_VALUES)
      values_to[values_to_offset + place] = values_from[values_from_offset + at * SPACING];
  }
}

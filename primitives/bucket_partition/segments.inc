// What the bucket kernels share. They work on segments of an array, all at once: bucket_partition
// on one, and bucket_sort on every bucket that is still too large. A segment has `buckets - 1`
// pivots of its own, and is dealt to `shares` groups in consecutive pieces. Counts and offsets are
// laid out by segment, then bucket, then share. There are no barriers.
#pragma once

#define LARGEST_WORD (~(WORD)0)

// Items [begin, begin + size), whose words all lie from `least` to `most`.
typedef struct Segment {
  u64 begin;
  u64 size;
  u64 least;
  u64 most;
} Segment;

// With no list, the one segment is the whole array.
LOCKSTEP_FUNCTION Segment segment_at(IN_GLOBAL const u64* list, u64 index, u64 whole_size) {
  Segment segment;
  const bool is_whole = !IS_SORTING || whole_size > 0;
  segment.begin = is_whole ? 0 : list[4 * index];
  segment.size = is_whole ? whole_size : list[4 * index + 1];
  segment.least = is_whole ? 0 : list[4 * index + 2];
  segment.most = is_whole ? LARGEST_WORD : list[4 * index + 3];
  return segment;
}

// A sort raises a repeated pivot by one, which gives the keys that equal it a bucket of their own.
LOCKSTEP_FUNCTION WORD pivot_at(IN_GLOBAL const K* pivots, u32 index) {
  const WORD pivot = PIVOT_TO_WORD(pivots[index]);
  const bool repeats = IS_SORTING && index > 0 && pivots[index] == pivots[index - 1];
  return repeats && pivot != LARGEST_WORD ? pivot + 1 : pivot;
}

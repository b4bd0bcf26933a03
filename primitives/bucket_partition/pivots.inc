// Chooses each segment's pivots as evenly spaced ranks of a sample. The sample lies in the
// segment's own part of a spare array, sorted in tiles, and each sampled key finds its rank by
// bisecting every other tile. The barriers are those of group_sort and REARRANGE.
#pragma once
#include "lockstep/segments.inc"
#include "lockstep/sort_tile.inc"

#define TILE (WG * ITEMS)

// One item from each of `count` equal stretches, at a scrambled place, so that periodic data is
// sampled fairly.
LOCKSTEP_FUNCTION u64 sampled_position(u32 index, u32 count, Segment segment) {
  const u64 stretch = segment.size / count;
  const u32 longer = (u32)(segment.size % count);
  u32 scrambled = (index + (u32)segment.begin + 1) * 0x9e3779b1u;
  scrambled = (scrambled ^ scrambled >> 15) * 0x85ebca6bu;
  return segment.begin + index * stretch + (u64)index * longer / count +
         (scrambled * stretch >> 32);
}

GROUP_KERNEL void sort_samples(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* samples,
                               u64 samples_offset, IN_GLOBAL const u64* segments,
                               u64 segments_offset, u64 whole_size, u32 wanted, u64 first_group) {
  GROUP_LOCAL GroupSortScratch scratch;
  const u32 tiles = (wanted + TILE - 1) / TILE;
  const u64 group = first_group + group_index();
  const Segment segment = segment_at(segments + segments_offset, group / tiles, whole_size);
  const u32 sampled = (u32)min((u64)wanted, segment.size);
  const u32 first = min((u32)(group % tiles) * TILE, sampled);
  const u32 count = min(sampled - first, (u32)TILE);
  samples += samples_offset + segment.begin + first;
  // Each work-item reads back only what it wrote itself.
  for (u32 index = item_index(); index < count; index += WG) {
    const K item = in[in_offset + sampled_position(first + index, sampled, segment)];
    samples[index] = IS_SKIPPED(item) ? LARGEST_KEY : item;
  }
  sort_tile(samples, samples, count, &scratch);
}

// How many of the sorted `keys` are below `word`, or with `or_equal` are not above it.
LOCKSTEP_FUNCTION u32 count_below(IN_GLOBAL const K* keys, u32 count, WORD word, bool or_equal) {
  u32 below = 0;
  while (below < count) {
    const u32 guess = (below + count) / 2;
    const WORD other = TO_WORD(keys[guess]);
    if (other < word || (or_equal && other == word)) {
      below = guess + 1;
    } else {
      count = guess;
    }
  }
  return below;
}

// `wanted` is a multiple of WG, so that a group serves one segment.
GROUP_KERNEL void pick_pivots(IN_GLOBAL const K* samples, u64 samples_offset, IN_GLOBAL K* pivots,
                              u64 pivots_offset, IN_GLOBAL const u64* segments, u64 segments_offset,
                              u64 whole_size, u32 wanted, u32 buckets, u64 first_group) {
  const u64 group = first_group + group_index();
  const u64 number = group / (wanted / WG);
  const Segment segment = segment_at(segments + segments_offset, number, whole_size);
  const u32 sampled = (u32)min((u64)wanted, segment.size);
  const u32 index = (u32)(group % (wanted / WG)) * WG + item_index();
  if (index >= max(sampled, 1u)) return;
  samples += samples_offset + segment.begin;
  pivots += pivots_offset + number * buckets;

  const K key = sampled > 0 ? samples[index] : 0;
  u32 rank = index % TILE;
  u32 usable = 0;
  for (u32 first = 0; first < sampled; first += TILE) {
    const u32 count = min(sampled - first, (u32)TILE);
    if (first / TILE != index / TILE)
      rank += count_below(samples + first, count, TO_WORD(key), first < index);
    usable +=
        IS_SKIPPED(LARGEST_KEY) ? count_below(samples + first, count, LARGEST_WORD, false) : count;
  }
  // Pivot p has rank (p + 1) * usable / buckets. With nothing usable, every pivot is zero.
  const u32 ranks = max(usable, 1u);
  if (rank >= ranks) return;
  const u32 end = ((rank + 1) * buckets + ranks - 1) / ranks;
  for (u32 next = max((rank * buckets + ranks - 1) / ranks, 1u); next < end; ++next) {
    pivots[next - 1] = usable > 0 ? key : 0;
  }
}

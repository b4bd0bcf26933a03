// The start of a segmented sort. It checks the offsets, and cuts the keys into windows of WINDOW.
// The segments that begin in a window are sorted together as one tile. Only the last of them can be
// too long for that, and it is then given tiles of its own. There are no barriers.
#pragma once
#include "lockstep/radix_digits.inc"

// The words of `summary`, as in the plan. The fault is the first bad offset's index, inverted.
#define FAULT 0
#define LONG_TILES 1

#define WINDOW_WORDS 6
typedef struct Window {
  u32 first_segment;
  u32 segments;
  u32 begin;
  u32 count;
  u32 long_count;  // the keys of the long segment that follows, or 0
  u32 first_long_tile;
} Window;

GROUP_KERNEL void check_offsets(IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                                IN_GLOBAL u32* summary, u64 summary_offset, u32 segments, u32 n,
                                u64 first_group) {
  const u64 index = (first_group + group_index()) * WG + item_index();
  if (index > segments) return;
  offsets += offsets_offset + index;
  if (offsets[0] > n || (index > 0 && offsets[0] < offsets[-1]))
    global_max(summary + summary_offset + FAULT, ~(u32)index);
}

// The first segment that begins at `position` or later.
LOCKSTEP_FUNCTION u32 first_segment_from(IN_GLOBAL const OFFSET* offsets, u32 segments,
                                         u64 position) {
  u32 least = 0;
  while (least < segments) {
    const u32 guess = least + (segments - least) / 2;
    if (offsets[guess] < position) {
      least = guess + 1;
    } else {
      segments = guess;
    }
  }
  return least;
}

// The window of the segments from `first` up to `end`, but for its `first_long_tile`.
LOCKSTEP_FUNCTION Window window_between(IN_GLOBAL const OFFSET* offsets, u32 first, u32 end) {
  const u32 long_ones = offsets[end] - offsets[first] > TILE ? 1 : 0;
  Window window;
  window.first_segment = first;
  window.segments = end - long_ones - first;
  window.begin = (u32)offsets[first];
  window.count = (u32)(offsets[end - long_ones] - offsets[first]);
  window.long_count = (u32)(offsets[end] - offsets[end - long_ones]);
  window.first_long_tile = 0;
  return window;
}

// What the caller is told: 0, or one more than the first bad offset's index.
LOCKSTEP_FUNCTION u32 reported(u32 fault) { return fault == 0 ? 0 : ~fault + 1; }

GROUP_KERNEL void list_windows(IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                               IN_GLOBAL u32* summary, u64 summary_offset, IN_GLOBAL u32* windows,
                               u64 windows_offset, IN_GLOBAL u32* report, u64 report_offset,
                               u32 segments, u32 n, u64 first_group) {
  const u64 number = (first_group + group_index()) * WG + item_index();
  if (number == 0) report[report_offset] = reported(summary[summary_offset + FAULT]);
  if (number * WINDOW >= n || summary[summary_offset + FAULT] != 0) return;
  offsets += offsets_offset;
  Window window = window_between(offsets, first_segment_from(offsets, segments, number * WINDOW),
                                 first_segment_from(offsets, segments, (number + 1) * WINDOW));
  if (window.long_count > 0)
    window.first_long_tile =
        global_add(summary + summary_offset + LONG_TILES, (window.long_count - 1) / TILE + 1);
  *(IN_GLOBAL Window*)(windows + windows_offset + number * WINDOW_WORDS) = window;
}

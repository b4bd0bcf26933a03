// Sorts each segment on its own. A window's short segments are sorted as one tile, by their keys
// and then by their segments' numbers. Long segments take a pass of radix_deal.inc for each digit.
//
// Barriers: in number_segments, one after each of the zeros and the marks, and that of group_scan;
// one in deal_long_tile orders the shifts before their reads; and those of segment_tile.inc.
#include "lockstep/radix_deal.inc"
#include "lockstep/segment_tile.inc"
#include "lockstep/segment_windows.inc"

// A long tile's entry in `long_tiles` is its segment's beginning, size and first tile.
#define LONG_TILE_WORDS 3

// Numbers each key's segment from 0, passing over the empty ones, and gives the last number.
LOCKSTEP_FUNCTION u32 number_segments(IN_GLOBAL const OFFSET* offsets, Window window,
                                      IN_LOCAL u16* numbers, IN_LOCAL GroupScratch* scratch) {
  for (u32 at = item_index(); at < TILE; at += WG) numbers[at] = 0;
  group_barrier();
  offsets += window.first_segment;
  for (u64 segment = item_index(); segment < window.segments; segment += WG) {
    const u32 begin = (u32)offsets[segment];
    if (begin > window.begin && begin < offsets[segment + 1]) numbers[begin - window.begin] = 1;
  }
  group_barrier();
  numbers += item_index() * ITEMS;
  u32 sum = 0;
  for (u32 held = 0; held < ITEMS; ++held) sum += numbers[held];
  const GroupScan scan = group_scan(sum, scratch);
  sum = scan.before;
  for (u32 held = 0; held < ITEMS; ++held) numbers[held] = (u16)(sum += numbers[held]);
  return scan.total;
}

GROUP_KERNEL void sort_windows(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* out,
                               u64 out_offset, IN_GLOBAL const V* values_in, u64 values_in_offset,
                               IN_GLOBAL V* values_out, u64 values_out_offset,
                               IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                               IN_GLOBAL const u32* summary, u64 summary_offset,
                               IN_GLOBAL const u32* windows, u64 windows_offset,
                               IN_GLOBAL u32* long_tiles, u64 long_tiles_offset, u32 segments,
                               u32 n, u64 first_group) {
  GROUP_LOCAL IndexScratch scratch;
  GROUP_LOCAL u16 numbers[TILE];
  if (summary[summary_offset + FAULT] != 0) return;
  in += in_offset;
  out += out_offset;
  values_in += values_in_offset;
  values_out += values_out_offset;
  offsets += offsets_offset;
  const u64 number = first_group + group_index();
  const Window window =
      *(IN_GLOBAL const Window*)(windows + windows_offset + number * WINDOW_WORDS);

  // Keys that are in no segment stay where they are.
  const u64 covered_begin = offsets[0];
  const u64 covered_end = offsets[segments];
  for (u64 at = number * WINDOW + item_index(); at < min((number + 1) * WINDOW, (u64)n); at += WG) {
    if (at >= covered_begin && at < covered_end) continue;
    out[at] = in[at];
    if (HAS_VALUES) values_out[at] = values_in[at];
  }
  for (u64 tile = item_index(); tile * TILE < window.long_count; tile += WG) {
    IN_GLOBAL u32* entry =
        long_tiles + long_tiles_offset + (window.first_long_tile + tile) * LONG_TILE_WORDS;
    entry[0] = window.begin + window.count;
    entry[1] = window.long_count;
    entry[2] = window.first_long_tile;
  }
  if (window.count == 0) return;

  const u32 rows = rows_for(window.count);
  u32 entries[ITEMS];
  stage_words(in + window.begin, window.count, 0, entries, &scratch);
  const u32 last_number = number_segments(offsets, window, numbers, &scratch.group);
  const u32 passes = PASSES + (last_number > 0 ? 1 : 0) + (last_number >= DIGITS ? 1 : 0);
#pragma unroll 1
  for (u32 next = 1;; ++next) {
    order_by_digit(entries, rows, &scratch);
    if (next == passes) break;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if (held >= rows) continue;
      const u32 index = scratch.order[position_of(held, rows)];
      entries[held] = entry_for(next < PASSES ? digit_of(scratch.words[index], next)
                                              : digit_of(numbers[index], next - PASSES),
                                index);
    }
  }
#pragma unroll 4
  for (u32 at = item_index(); at < window.count; at += WG) {
    out[window.begin + at] = FROM_WORD(scratch.words[scratch.order[at]]);
    if (HAS_VALUES) values_out[window.begin + at] = values_in[window.begin + scratch.order[at]];
  }
  end_with_early_return();
}

typedef struct LongTile {
  Column column;
  u32 segment_begin;
  u32 begin;
  u32 count;
} LongTile;

LOCKSTEP_FUNCTION LongTile long_tile_at(IN_GLOBAL const u32* long_tiles, u64 number) {
  IN_GLOBAL const u32* entry = long_tiles + number * LONG_TILE_WORDS;
  LongTile tile;
  tile.column.corner = (u64)entry[2] * DIGITS;
  tile.column.tiles = (entry[1] - 1) / TILE + 1;
  tile.column.tile = (u32)number - entry[2];
  tile.segment_begin = entry[0];
  tile.begin = entry[0] + tile.column.tile * TILE;
  tile.count = min(entry[1] - tile.column.tile * TILE, (u32)TILE);
  return tile;
}

GROUP_KERNEL void count_long_tile(IN_GLOBAL const K* from, u64 from_offset,
                                  IN_GLOBAL const u32* long_tiles, u64 long_tiles_offset,
                                  IN_GLOBAL u32* table, u64 table_offset, u32 pass,
                                  u64 first_group) {
  GROUP_LOCAL u32 counts[DIGITS];
  const LongTile tile = long_tile_at(long_tiles + long_tiles_offset, first_group + group_index());
  count_tile_digits(from + from_offset + tile.begin, tile.count, pass, tile.column,
                    table + table_offset, counts);
}

GROUP_KERNEL void deal_long_tile(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to,
                                 u64 to_offset, IN_GLOBAL const V* values_from,
                                 u64 values_from_offset, IN_GLOBAL V* values_to,
                                 u64 values_to_offset, IN_GLOBAL const u32* long_tiles,
                                 u64 long_tiles_offset, IN_GLOBAL const u32* table,
                                 u64 table_offset, u32 pass, u64 first_group) {
  GROUP_LOCAL IndexScratch scratch;
  GROUP_LOCAL u32 shifts[DIGITS];
  const LongTile tile = long_tile_at(long_tiles + long_tiles_offset, first_group + group_index());
  for (u32 digit = item_index(); digit < DIGITS; digit += WG)
    shifts[digit] = tile.segment_begin + first_place_of(tile.column, digit, table + table_offset);
  u32 entries[ITEMS];
  stage_words(from + from_offset + tile.begin, tile.count, pass, entries, &scratch);
  order_by_digit(entries, rows_for(tile.count), &scratch);
  for (u32 digit = item_index(); digit < DIGITS; digit += WG)
    shifts[digit] -= digit == 0 ? 0 : scratch.cursors.places[(TEAMS - 1) * DIGITS + digit - 1];
  group_barrier();
#pragma unroll 4
  for (u32 at = item_index(); at < tile.count; at += WG) {
    const u32 index = scratch.order[at];
    const u32 place = shifts[digit_of(scratch.words[index], pass)] + at;
    to[to_offset + place] = FROM_WORD(scratch.words[index]);
    if (HAS_VALUES)
      values_to[values_to_offset + place] = values_from[values_from_offset + tile.begin + index];
  }
}

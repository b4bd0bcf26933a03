// Sorts each segment on its own. A window's short segments are sorted as one tile, by their keys
// and then by their segments' numbers. Long segments take a pass of radix_deal.inc for each digit.
//
// Barriers: in number_segments, one after each of the zeros and the marks, and that of group_scan;
// one in scatter_tile orders the shifts before their reads; in sort_long_segment, one orders a
// pass's writes before the next one's reads, and the others hand the shifts from readers to
// writers; in sort_few_segments, one stands on either side of the search; and those of
// segment_tile.inc.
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

// Keys that are in no segment stay where they are.
LOCKSTEP_FUNCTION void copy_uncovered(IN_GLOBAL const K* in, IN_GLOBAL K* out,
                                      IN_GLOBAL const V* values_in, IN_GLOBAL V* values_out,
                                      u64 covered_begin, u64 covered_end, u64 begin, u64 end) {
  for (u64 at = begin + item_index(); at < end; at += WG) {
    if (at >= covered_begin && at < covered_end) continue;
    out[at] = in[at];
    if (HAS_VALUES) values_out[at] = values_in[at];
  }
}

LOCKSTEP_FUNCTION void sort_short_segments(IN_GLOBAL const K* in, IN_GLOBAL K* out,
                                           IN_GLOBAL const V* values_in, IN_GLOBAL V* values_out,
                                           IN_GLOBAL const OFFSET* offsets, Window window,
                                           IN_LOCAL u16* numbers, IN_LOCAL IndexScratch* scratch) {
  const u32 rows = rows_for(window.count);
  u32 entries[ITEMS];
  stage_words(in + window.begin, window.count, 0, entries, scratch);
  const u32 last_number = number_segments(offsets, window, numbers, &scratch->group);
  const u32 passes = PASSES + (last_number > 0 ? 1 : 0) + (last_number >= DIGITS ? 1 : 0);
#pragma unroll 1
  for (u32 next = 1;; ++next) {
    order_by_digit(entries, rows, scratch);
    if (next == passes) break;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if (held >= rows) continue;
      const u32 index = scratch->order[position_of(held, rows)];
      entries[held] = entry_for(next < PASSES ? digit_of(scratch->words[index], next)
                                              : digit_of(numbers[index], next - PASSES),
                                index);
    }
  }
#pragma unroll 4
  for (u32 at = item_index(); at < window.count; at += WG) {
    out[window.begin + at] = FROM_WORD(scratch->words[scratch->order[at]]);
    if (HAS_VALUES) values_out[window.begin + at] = values_in[window.begin + scratch->order[at]];
  }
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

  copy_uncovered(in, out, values_in, values_out, offsets[0], offsets[segments], number * WINDOW,
                 min((number + 1) * WINDOW, (u64)n));
  for (u64 tile = item_index(); tile * TILE < window.long_count; tile += WG) {
    IN_GLOBAL u32* entry =
        long_tiles + long_tiles_offset + (window.first_long_tile + tile) * LONG_TILE_WORDS;
    entry[0] = window.begin + window.count;
    entry[1] = window.long_count;
    entry[2] = window.first_long_tile;
  }
  if (window.count == 0) return;

  sort_short_segments(in, out, values_in, values_out, offsets, window, numbers, &scratch);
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
                                  IN_GLOBAL u32* table, u64 table_offset,
                                  IN_GLOBAL const u32* summary, u64 summary_offset, u32 pass,
                                  u64 first_group) {
  GROUP_LOCAL u32 counts[DIGITS];
  if (first_group + group_index() >= summary[summary_offset + LONG_TILES]) {
    // The scan takes in the whole table.
    for (u32 digit = item_index(); digit < DIGITS; digit += WG)
      table[table_offset + (first_group + group_index()) * DIGITS + digit] = 0;
    return;
  }
  const LongTile tile = long_tile_at(long_tiles + long_tiles_offset, first_group + group_index());
  count_tile_digits(from + from_offset + tile.begin, tile.count, pass, tile.column,
                    table + table_offset, counts);
  end_with_early_return();
}

// Writes a tile's keys of each digit from that digit's entry of `shifts` on. Each entry ends lower
// by the number of the tile's keys with smaller digits.
LOCKSTEP_FUNCTION void scatter_tile(IN_GLOBAL const K* from, IN_GLOBAL K* to,
                                    IN_GLOBAL const V* values_from, IN_GLOBAL V* values_to,
                                    u32 count, u32 pass, IN_LOCAL u32* shifts,
                                    IN_LOCAL IndexScratch* scratch) {
  u32 entries[ITEMS];
  stage_words(from, count, pass, entries, scratch);
  order_by_digit(entries, rows_for(count), scratch);
  for (u32 digit = item_index(); digit < DIGITS; digit += WG)
    shifts[digit] -= digit == 0 ? 0 : scratch->cursors.places[(TEAMS - 1) * DIGITS + digit - 1];
  group_barrier();
#pragma unroll 4
  for (u32 at = item_index(); at < count; at += WG) {
    const u32 index = scratch->order[at];
    const u32 place = shifts[digit_of(scratch->words[index], pass)] + at;
    to[place] = FROM_WORD(scratch->words[index]);
    if (HAS_VALUES) values_to[place] = values_from[index];
  }
}

GROUP_KERNEL void deal_long_tile(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to,
                                 u64 to_offset, IN_GLOBAL const V* values_from,
                                 u64 values_from_offset, IN_GLOBAL V* values_to,
                                 u64 values_to_offset, IN_GLOBAL const u32* long_tiles,
                                 u64 long_tiles_offset, IN_GLOBAL const u32* table,
                                 u64 table_offset, IN_GLOBAL const u32* summary, u64 summary_offset,
                                 u32 pass, u64 first_group) {
  GROUP_LOCAL IndexScratch scratch;
  GROUP_LOCAL u32 shifts[DIGITS];
  if (first_group + group_index() >= summary[summary_offset + LONG_TILES]) return;
  const LongTile tile = long_tile_at(long_tiles + long_tiles_offset, first_group + group_index());
  for (u32 digit = item_index(); digit < DIGITS; digit += WG)
    shifts[digit] = tile.segment_begin + first_place_of(tile.column, digit, table + table_offset);
  scatter_tile(from + from_offset + tile.begin, to + to_offset,
               values_from + values_from_offset + tile.begin, values_to + values_to_offset,
               tile.count, pass, shifts, &scratch);
  end_with_early_return();
}

// The whole group sorts one long segment, with a pass through global memory for each digit. The
// passes are even in number, so the last writes `out`.
LOCKSTEP_FUNCTION void sort_long_segment(IN_GLOBAL const K* in, IN_GLOBAL K* out,
                                         IN_GLOBAL const V* values_in, IN_GLOBAL V* values_out,
                                         IN_GLOBAL K* spare, IN_GLOBAL V* spare_values, u32 count,
                                         IN_LOCAL u32* shifts, IN_LOCAL IndexScratch* scratch) {
#pragma unroll 1
  for (u32 pass = 0; pass < PASSES; ++pass) {
    IN_GLOBAL const K* from = pass == 0 ? in : pass % 2 == 1 ? spare : out;
    IN_GLOBAL const V* values_from = pass == 0       ? values_in
                                     : pass % 2 == 1 ? spare_values
                                                     : values_out;
    for (u32 digit = item_index(); digit < DIGITS; digit += WG) shifts[digit] = 0;
    global_barrier();
    for (u32 at = item_index(); at < count; at += WG)
      local_increment(shifts + digit_of(TO_WORD(from[at]), pass));
    group_barrier();
    const u32 first = item_index() * OWN_DIGITS;
    const u32 end = min(first + OWN_DIGITS, (u32)DIGITS);
    u32 total = 0;
    for (u32 digit = first; digit < end; ++digit) total += shifts[digit];
    u32 place = group_scan(total, &scratch->group).before;
    for (u32 digit = first; digit < end; ++digit) {
      const u32 keys = shifts[digit];
      shifts[digit] = place;
      place += keys;
    }
    // PoCL 6 miscompiles the loop below if it directly follows one that some work-items skip.
    group_barrier();
#pragma unroll 1
    for (u32 done = 0; done < count; done += TILE) {
      scatter_tile(from + done, pass % 2 == 0 ? spare : out, values_from + done,
                   pass % 2 == 0 ? spare_values : values_out, min(count - done, (u32)TILE), pass,
                   shifts, scratch);
      group_barrier();
      for (u32 digit = item_index(); digit < DIGITS; digit += WG)
        shifts[digit] += scratch->cursors.places[(TEAMS - 1) * DIGITS + digit];
      group_barrier();
    }
  }
}

typedef union WindowTables {
  u16 numbers[TILE];
  u32 shifts[DIGITS];
} WindowTables;

// The whole sort of a small array in one launch. Every group reads all the offsets, to check them
// and to find the segments that begin among its own `width` keys. A segment of more than `longest`
// keys is refused as a bad offset is.
GROUP_KERNEL void sort_few_segments(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* out,
                                    u64 out_offset, IN_GLOBAL const V* values_in,
                                    u64 values_in_offset, IN_GLOBAL V* values_out,
                                    u64 values_out_offset, IN_GLOBAL K* spare, u64 spare_offset,
                                    IN_GLOBAL V* spare_values, u64 spare_values_offset,
                                    IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                                    IN_GLOBAL u32* report, u64 report_offset, u32 segments, u32 n,
                                    u32 width, u32 longest, u64 first_group) {
  GROUP_LOCAL IndexScratch scratch;
  GROUP_LOCAL WindowTables tables;
  GROUP_LOCAL u32 found[3];  // the fault, the first segment, and the first of the next window
  in += in_offset;
  out += out_offset;
  values_in += values_in_offset;
  values_out += values_out_offset;
  offsets += offsets_offset;
  const u32 begin = (u32)(first_group + group_index()) * width;
  if (item_index() == 0) found[0] = found[1] = found[2] = 0;
  group_barrier();
  for (u32 index = item_index(); index <= segments; index += WG) {
    const u64 offset = offsets[index];
    const u64 previous = index > 0 ? offsets[index - 1] : 0;
    if (offset > n || offset < previous || (index > 0 && offset - previous > longest))
      local_max(found, ~index);
    for (u32 side = 0; side < 2; ++side) {
      const u32 edge = begin + side * width;
      if (previous < edge && (offset >= edge || index == segments))
        local_max(found + 1 + side, index);
    }
  }
  group_barrier();
  if (begin == 0 && item_index() == 0) report[report_offset] = reported(found[0]);
  if (found[0] != 0) return;
  const Window window = window_between(offsets, found[1], found[2]);
  copy_uncovered(in, out, values_in, values_out, offsets[0], offsets[segments], begin,
                 min(begin + width, n));
  if (window.count > 0)
    sort_short_segments(in, out, values_in, values_out, offsets, window, tables.numbers, &scratch);
  if (window.long_count > 0) {
    const u32 at = window.begin + window.count;
    sort_long_segment(in + at, out + at, values_in + at, values_out + at, spare + spare_offset + at,
                      spare_values + spare_values_offset + at, window.long_count, tables.shifts,
                      &scratch);
  }
  end_with_early_return();
}

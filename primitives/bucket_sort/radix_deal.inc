// A stable pass on one digit in three launches, for work whose tiles belong to different arrays:
// the tiles' digits are counted into a table, the plan scans the table, and each tile takes its
// places from it. An array's part of the table has a row for each digit, and a column for each of
// its tiles.
//
// Barriers: in count_tile_digits, one after the zeros and one after the counts.
#pragma once
#include "lockstep/radix_tile.inc"

// Where a tile stands in the table.
typedef struct Column {
  u64 corner;  // the first entry of its array
  u32 tiles;   // of its array
  u32 tile;
} Column;

LOCKSTEP_FUNCTION u64 entry_of(Column column, u32 digit) {
  return column.corner + (u64)digit * column.tiles + column.tile;
}

// How many of the array's keys go before the tile's first with this digit.
LOCKSTEP_FUNCTION u32 first_place_of(Column column, u32 digit, IN_GLOBAL const u32* table) {
  return table[entry_of(column, digit)] - table[column.corner];
}

LOCKSTEP_FUNCTION void count_tile_digits(IN_GLOBAL const K* keys, u32 count, u32 pass,
                                         Column column, IN_GLOBAL u32* table,
                                         IN_LOCAL u32* counts) {
  WORD words[ITEMS];
  load_words(keys, count, words);
  for (u32 digit = item_index(); digit < DIGITS; digit += WG) counts[digit] = 0;
  group_barrier();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    if (first_held() + held * team_size() < count)
      local_increment(counts + digit_of(words[held], pass));
  }
  group_barrier();
  for (u32 digit = item_index(); digit < DIGITS; digit += WG)
    table[entry_of(column, digit)] = counts[digit];
}

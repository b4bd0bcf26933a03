// A stable radix sort of up to a tile of keys in local memory. The keys stay where they are, and
// only their 16-bit indices move, so a pass costs the same for any key and any value. A short tile
// uses fewer rows of each team, and takes that much less time.
//
// Barriers: in order_by_digit, one after each of the zeros, the counts, the cursors and the new
// order; and those of group_scan and take_place.
#pragma once
#include "lockstep/radix_tile.inc"

typedef struct IndexScratch {
  WORD words[TILE];
  u16 order[TILE];
  Cursors cursors;
  GroupScratch group;
} IndexScratch;

LOCKSTEP_FUNCTION u32 rows_for(u32 count) { return (count + WG - 1) / WG; }

// Where a work-item's item stands in a tile of `rows` rows.
LOCKSTEP_FUNCTION u32 position_of(u32 held, u32 rows) {
  return team_index() * TEAM * rows + held * team_size() + item_index() % TEAM;
}

// An entry is a digit above the index of its key. Padding has the last digit, and so stays last.
LOCKSTEP_FUNCTION u32 entry_for(u32 digit, u32 index) { return digit << 16 | index; }

// Pads to whole rows, and gives the entries for a first pass on digit `pass`.
LOCKSTEP_FUNCTION void stage_words(IN_GLOBAL const K* keys, u32 count, u32 pass, u32 entries[ITEMS],
                                   IN_LOCAL IndexScratch* scratch) {
  const u32 rows = rows_for(count);
  WORD words[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    words[held] = held < rows && position_of(held, rows) < count
                      ? TO_WORD(keys[position_of(held, rows)])
                      : PADDING;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    if (held < rows) scratch->words[position_of(held, rows)] = words[held];
    entries[held] = entry_for(digit_of(words[held], pass), position_of(held, rows));
  }
}

// Leaves the indices in `order`, and each of the last team's cursors at the end of its digit.
LOCKSTEP_FUNCTION void order_by_digit(const u32 entries[ITEMS], u32 rows,
                                      IN_LOCAL IndexScratch* scratch) {
  clear_cursors(&scratch->cursors);
  group_barrier();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    if (held < rows) local_increment(cursor_for(entries[held] >> 16, &scratch->cursors));
  }
  group_barrier();
  const u32 first = item_index() * OWN_DIGITS;
  u32 sum = 0;
  u32 unused = 0;
  for (u32 digit = first; digit < min(first + OWN_DIGITS, (u32)DIGITS); ++digit)
    sum += total_of_digit(digit, &scratch->cursors, &unused);
  u32 place = group_scan(sum, &scratch->group).before;
  for (u32 digit = first; digit < min(first + OWN_DIGITS, (u32)DIGITS); ++digit)
    place = start_cursors(digit, place, &scratch->cursors);
  group_barrier();
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    if (held == rows) break;
    scratch->order[take_place(entries[held] >> 16, &scratch->cursors)] = (u16)entries[held];
  }
  group_barrier();
}

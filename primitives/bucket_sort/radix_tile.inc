// Orders a tile by one digit, in local memory, and keeps ties in order. A team is a wave where
// waves can vote, and otherwise 32 work-items. Each team holds one stretch of the tile, a row at a
// time, and has a cursor for each digit. The digits are counted first, so that a cursor gives a
// key's final place.
//
// Barriers: in take_place, the first orders the masks' bits before their reads, the second the
// reads of masks and cursors before their writes, and the third those before the next row. A wave
// that votes needs the last two only among its own lanes.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/radix_digits.inc"

#define TEAM (HAS_WAVE_MATCH ? WAVE_WIDTH : 32)
#define TEAMS ((WG + TEAM - 1) / TEAM)
#define PADDING (~(WORD)0)

typedef struct Cursors {
  u32 places[TEAMS * DIGITS];
  u32 masks[HAS_WAVE_MATCH ? 1 : TEAMS * DIGITS];
} Cursors;

LOCKSTEP_FUNCTION u32 team_index(void) { return item_index() / TEAM; }
LOCKSTEP_FUNCTION u32 team_size(void) {
  return WG % TEAM != 0 && team_index() == TEAMS - 1 ? WG % TEAM : TEAM;
}

// Where in the tile a work-item's first item stands. The others follow `team_size()` apart.
LOCKSTEP_FUNCTION u32 first_held(void) {
  return team_index() * (TEAM * ITEMS) + item_index() % TEAM;
}

LOCKSTEP_FUNCTION void clear_cursors(IN_LOCAL Cursors* cursors) {
  for (u32 at = item_index(); at < TEAMS * DIGITS; at += WG) {
    cursors->places[at] = 0;
    if (!HAS_WAVE_MATCH) cursors->masks[at] = 0;
  }
}

LOCKSTEP_FUNCTION IN_LOCAL u32* cursor_for(u32 digit, IN_LOCAL Cursors* cursors) {
  return cursors->places + team_index() * DIGITS + digit;
}

// Padding sorts last, behind the keys that equal it.
LOCKSTEP_FUNCTION void load_spaced_words(IN_GLOBAL const K* keys, u32 stride, u32 count,
                                         WORD words[ITEMS]) {
  keys += first_held() * stride;
  if (count == TILE) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held)
      words[held] = TO_WORD(keys[held * team_size() * stride]);
  } else {
    const i32 left = (i32)count - (i32)first_held();
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held)
      words[held] =
          (i32)(held * team_size()) < left ? TO_WORD(keys[held * team_size() * stride]) : PADDING;
  }
}

LOCKSTEP_FUNCTION void load_words(IN_GLOBAL const K* keys, u32 count, WORD words[ITEMS]) {
  load_spaced_words(keys, 1, count, words);
}

// The whole group calls this together, for one row after another.
LOCKSTEP_FUNCTION u32 take_place(u32 digit, IN_LOCAL Cursors* cursors) {
  IN_LOCAL u32* cursor = cursor_for(digit, cursors);
#if HAS_WAVE_MATCH
  const Lanes peers = lanes_with_same_byte(digit);
  const u32 place = *cursor + count_lanes(peers & (((Lanes)1 << lane_index()) - 1));
  wave_barrier();
  if (peers >> lane_index() == 1) *cursor = place + 1;
  wave_barrier();
#else
  IN_LOCAL u32* mask = cursors->masks + team_index() * DIGITS + digit;
  const u32 member = item_index() % TEAM;
  local_add(mask, 1u << member);
  group_barrier();
  const u32 peers = *mask;
  const u32 place = *cursor + count_ones(peers & ((1u << member) - 1));
  group_barrier();
  if (peers >> member == 1) {
    *cursor = place + 1;
    *mask = 0;
  }
  group_barrier();
#endif
  return place;
}

// The tile's count of one digit, and the largest of the teams' shares of it.
LOCKSTEP_FUNCTION u32 total_of_digit(u32 digit, IN_LOCAL const Cursors* cursors,
                                     u32* largest_share) {
  u32 total = 0;
  for (u32 team = 0; team < TEAMS; ++team) {
    total += cursors->places[team * DIGITS + digit];
    *largest_share = max(*largest_share, cursors->places[team * DIGITS + digit]);
  }
  return total;
}

// Turns one digit's counts into cursors, from `place` on, and gives the place after its last.
LOCKSTEP_FUNCTION u32 start_cursors(u32 digit, u32 place, IN_LOCAL Cursors* cursors) {
  for (u32 team = 0; team < TEAMS; ++team) {
    const u32 count = cursors->places[team * DIGITS + digit];
    cursors->places[team * DIGITS + digit] = place;
    place += count;
  }
  return place;
}

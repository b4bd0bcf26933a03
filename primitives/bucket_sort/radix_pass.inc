// One tile of a radix sort's pass, with one read and one write of each key (Adinets and Merrill,
// "Onesweep", 2022). A group counts its tile's digits and publishes that, orders the tile in local
// memory, looks back for the digits' places, and writes each digit's run in one piece.
//
// A digit is that of a key's reading on a ruler (radix_ruler.inc). Unless the sort is hybrid, that
// is the plain ruler, and so a byte of the key's word.
//
// Keys without values first take their places by plain atomics, which is fastest, but keeps ties in
// order only if the device serves a wave's lanes in order. None promises that. The earlier passes
// left the tile sorted on its lower digits, so the stores check for just that, and a tile that
// fails is put right and stored again.
//
// In their first pass there are no lower digits, so tiles may come in any order too. A tile then
// claims its places by an atomic on each digit's start, and looks back for nothing.
//
// Barriers: one after each of the zeros, the counts and the cursors; those of radix_tile.inc,
// radix_stage.inc, radix_look_back.inc and radix_interleaved.inc; and one whenever the stage passes
// from readers to writers.
#pragma once
#include "lockstep/radix_count.inc"
#include "lockstep/radix_interleaved.inc"
#include "lockstep/radix_look_back.inc"
#include "lockstep/radix_stage.inc"

#define TRUSTS_ATOMICS (HAS_WAVE_MATCH && !HAS_VALUES && (LOCKSTEP_SM > 0 || LOCKSTEP_SIMULATOR))
// Lanes queue for a cursor that they share, so voting is faster where a team has this many ties.
#define CROWDED (ITEMS + 8)

typedef struct PassScratch {
  Workspace work;
  u32 recounts[DIGITS];
  // What a place in the stage needs added to be one in the output, by its key's digit.
  ACC shifts[DIGITS];
  GroupScratch group;
  u32 silent;
  u32 is_crowded;
  u32 is_unsorted;
  u32 ticket;
} PassScratch;

// Whether two neighbours in the stage are out of order on this pass's digit and the sorted ones
// below.
LOCKSTEP_FUNCTION bool descends(WORD first, WORD second, Ruler ruler, u32 pass, u32 step) {
  const u32 low_digits = MAY_BE_HYBRID ? step >> STEP_LOW_DIGITS_SHIFT : 0;
  const WORD bits = ~(WORD)0 >> (KEY_BITS - 8 - 8 * pass) & ~(WORD)0 << 8 * low_digits;
  return (reading_of(first, ruler) & bits) > (reading_of(second, ruler) & bits);
}

// Some steps of an odd-even transposition sort. It is rare, and has only ties to reorder.
LOCKSTEP_FUNCTION void mend_stage(IN_LOCAL WORD* stage, Ruler ruler, u32 pass, u32 step) {
#pragma unroll 1
  for (u32 round = 0; round < 16; ++round) {
#pragma unroll 1
    for (u32 at = 2 * item_index() + round % 2; at + 1 < TILE; at += 2 * WG) {
      const WORD first = stage[at];
      const WORD second = stage[at + 1];
      if (!descends(first, second, ruler, pass, step)) continue;
      stage[at] = second;
      stage[at + 1] = first;
    }
    group_barrier();
  }
}

LOCKSTEP_FUNCTION void load_values(IN_GLOBAL const V* from, u32 stride, u32 count,
                                   V values[ITEMS]) {
  from += first_held() * stride;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    values[held] =
        first_held() + held * team_size() < count ? from[held * team_size() * stride] : 0;
}

LOCKSTEP_FUNCTION void clear_pass_scratch(IN_LOCAL PassScratch* scratch) {
  clear_cursors(&scratch->work.cursors);
  if (item_index() == 0) scratch->silent = scratch->is_crowded = scratch->is_unsorted = 0;
}

// What a launch works on. `words` has the header and then the two tables of status words, and `n`
// is the size of the arrays.
typedef struct Pass {
  IN_GLOBAL const K* in;
  IN_GLOBAL K* out;
  IN_GLOBAL K* spare;
  IN_GLOBAL const V* values_in;
  IN_GLOBAL V* values_out;
  IN_GLOBAL V* spare_values;
  IN_GLOBAL ACC* starts;
  IN_GLOBAL u32* words;
  u64 n;
  u32 portion;
  u64 first_tile;
} Pass;

// Tile `number` of the launch's `tiles`. A launch has fewer than 2^30 keys, so that a status word
// can count them. Its last tile leaves the digits' starts for the next launch, and `portion` says
// which of their two rows is this one's. `keeps_digits` is for any ruler but the plain one, whose
// digits are cheaper to work out again.
LOCKSTEP_FUNCTION void pass_tile(Ruler ruler, bool keeps_digits, Pass launch, u64 keys, u32 pass,
                                 u32 step, u32 number, u32 tiles, IN_LOCAL PassScratch* scratch) {
  IN_LOCAL WORD* stage = (IN_LOCAL WORD*)scratch->work.stage;
  IN_LOCAL Cursors* cursors = &scratch->work.cursors;
  const u64 tile = launch.first_tile + number;
  const u32 count = (u32)min(keys - tile * TILE, (u64)TILE);
  IN_GLOBAL const K* from = SOURCE_OF(step, launch.in, launch.out, launch.spare);
  const PairSpace room = {(IN_GLOBAL u32*)launch.out, (IN_GLOBAL u32*)launch.values_out,
                          (IN_GLOBAL u32*)launch.spare, launch.n};
  WORD held_words[ITEMS];
  if (reads_interleaved(step)) {
    load_spaced_words(keys_of(tile, step, from, room), 2, count, held_words);
  } else {
    load_words(keys_of(tile, step, from, room), count, held_words);
  }
#if !HAS_VALUES
  // The first pass has no lower digits to keep in order, nor has a tile whose ends agree in them.
  const bool is_checked = TRUSTS_ATOMICS && (step & (STEP_READS_IN | STEP_MUST_VOTE)) == 0 &&
                          pass > 0 &&
                          descends(TO_WORD(from[tile * TILE + count - 1]),
                                   TO_WORD(from[tile * TILE]), ruler, pass - 1, step);
#endif
  group_barrier();
  Places kept_digits;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 digit = digit_on(ruler, held_words[held], pass);
    if (keeps_digits) keep_digit(digit, held, &kept_digits);
    local_increment(cursor_for(digit, cursors));
  }
  group_barrier();

  const u64 table = (launch.n + TILE - 1) / TILE * DIGITS;
  IN_GLOBAL u32* status = launch.words + DIGITS + launch.first_tile * DIGITS;
  IN_GLOBAL u32* next_status = status + ((step & STEP_IS_ODD) != 0 ? 0 : table);
  status += (step & STEP_IS_ODD) != 0 ? table : 0;
  IN_GLOBAL ACC* starts = launch.starts + 2 * pass * DIGITS;
  const u32 first_digit = item_index() * OWN_DIGITS;
  u32 totals[OWN_DIGITS];
  u32 sum = 0;
  u32 largest_share = 0;
  // A ruler of values leaves too few registers for it.
  const bool claims_places =
      !HAS_VALUES && ruler.scale == 0 && (step & (STEP_READS_IN | STEP_MUST_VOTE)) == STEP_READS_IN;
  ACC bases[OWN_DIGITS];  // in the output, before any tiles that the look-back counts
  for (u32 own = 0; own < OWN_DIGITS && first_digit + own < DIGITS; ++own) {
    const u32 digit = first_digit + own;
    const u64 word = (u64)number * DIGITS + digit;
    sum += totals[own] = total_of_digit(digit, cursors, &largest_share);
    if (claims_places) {
      const u32 padding = digit == DIGITS - 1 ? TILE - count : 0;
      bases[own] = advance_position(starts + digit, totals[own] - padding);
    } else {
      store_count(status + word, HAS_TOTAL | totals[own]);
      bases[own] = starts[launch.portion % 2 * DIGITS + digit];
    }
    next_status[word] = 0;
  }
  if (TRUSTS_ATOMICS && largest_share > CROWDED) local_max(&scratch->is_crowded, 1);
  u32 place = (u32)group_scan(sum, &scratch->group).before;
  Walk walks[OWN_DIGITS];
  for (u32 own = 0; own < OWN_DIGITS && first_digit + own < DIGITS; ++own) {
    start_cursors(first_digit + own, place, cursors);
    scratch->shifts[first_digit + own] = 0 - (ACC)place;
    place += totals[own];
    walks[own].end = claims_places ? 0 : number;
    walks[own].sum = 0;
  }
  group_barrier();

  // Or the compiler would keep a register for every digit since the counting.
  if (SHARES_STAGE) pass = force_recompute(pass);
  Places places;
  // Padding must stay behind the keys that equal it in this digit.
  if (TRUSTS_ATOMICS && count == TILE && scratch->is_crowded == 0 && (step & STEP_MUST_VOTE) == 0) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      const u32 digit =
          keeps_digits ? place_of(held, &kept_digits) : digit_of(held_words[held], pass);
      put_word(held_words[held], held, local_increment(cursor_for(digit, cursors)), &places, stage);
    }
  } else {
    UNROLL_IF_CHEAP
    for (u32 held = 0; held < ITEMS; ++held) {
      const u32 digit =
          keeps_digits ? place_of(held, &kept_digits) : digit_of(held_words[held], pass);
      put_word(held_words[held], held, take_place(digit, cursors), &places, stage);
    }
  }
  finish_stage(held_words, &places, stage);
#if HAS_VALUES
  V values[ITEMS];
  if (reads_interleaved(step)) {
    load_values((IN_GLOBAL const V*)keys_of(tile, step, from, room) + 1, 2, count, values);
  } else {
    load_values(
        SOURCE_OF(step, launch.values_in, launch.values_out, launch.spare_values) + tile * TILE, 1,
        count, values);
  }
#endif

  for (u32 patience = PATIENCE;; patience = 1) {
    for (u32 own = 0; own < OWN_DIGITS && first_digit + own < DIGITS; ++own) {
      const u32 digit = first_digit + own;
      walks[own] = walk_back(walks[own], status + digit, patience);
      if (walks[own].end > 0) {
        local_max(&scratch->silent, walks[own].end);
        continue;
      }
      const u32 prefix = walks[own].sum + totals[own];
      scratch->shifts[digit] += bases[own] + walks[own].sum;
      // Another digit may send the group round again, and this one must then add nothing.
      bases[own] = 0 - (ACC)walks[own].sum;
      if (claims_places) continue;
      store_count(status + (u64)number * DIGITS + digit, HAS_PREFIX | prefix);
      if (number + 1 == tiles)
        starts[(launch.portion + 1) % 2 * DIGITS + digit] =
            starts[launch.portion % 2 * DIGITS + digit] + prefix;
    }
    group_barrier();
    const u32 silent = scratch->silent;
    if (silent == 0) break;
    recount(keys_of(launch.first_tile + silent - 1, step, from, room),
            reads_interleaved(step) ? 2 : 1, ruler, pass, scratch->recounts);
    if (item_index() == 0) scratch->silent = 0;
    for (u32 own = 0; own < OWN_DIGITS && first_digit + own < DIGITS; ++own) {
      if (walks[own].end != silent) continue;
      walks[own].sum += scratch->recounts[first_digit + own];
      --walks[own].end;
    }
    group_barrier();
  }

#if INTERLEAVES_PAIRS
  if ((step & STEP_IS_LAST) == 0) {
    store_interleaved(values, &places, count, ruler, pass, scratch->shifts, stage,
                      interleaved_in((step & STEP_WRITES_OUT) != 0, room));
    return;
  }
#endif
  IN_GLOBAL K* to = TARGET_OF(step, launch.out, launch.spare);
#if HAS_VALUES
  u32 digits[(ITEMS + 3) / 4];
  // Or NVRTC would keep every `at` for the values' stores, and spill some of them.
  const u32 first_at = SHARES_STAGE ? force_recompute(item_index()) : item_index();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 at = held * WG + first_at;
    const u32 digit = digit_on(ruler, stage[at], pass);
    digits[held / 4] = (held % 4 == 0 ? 0 : digits[held / 4]) | digit << (held % 4 * 8);
    if (PLACES_PER_WORD > 1) digits[held / 4] = keep_packed(digits[held / 4]);
    if (at < count) to[(ACC)(scratch->shifts[digit] + at)] = FROM_WORD(stage[at]);
  }
  group_barrier();
  IN_LOCAL V* staged_values = (IN_LOCAL V*)scratch->work.stage;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) staged_values[place_of(held, &places)] = values[held];
  group_barrier();
  IN_GLOBAL V* values_to = TARGET_OF(step, launch.values_out, launch.spare_values);
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 at = held * WG + item_index();
    if (at < count)
      values_to[(ACC)(scratch->shifts[digits[held / 4] >> (held % 4 * 8) & 255] + at)] =
          staged_values[at];
  }
#else
  for (u32 round = 1;; ++round) {
    bool is_unsorted = false;
    // PoCL vectorises this loop, and would then warn that it cannot unroll it.
#if NATIVE
#pragma unroll 8
#endif
    for (u32 at = item_index(); at < count; at += WG) {
      const WORD word = stage[at];
      if (is_checked) is_unsorted |= descends(stage[at - min(at, 1u)], word, ruler, pass, step);
      to[(ACC)(scratch->shifts[digit_on(ruler, word, pass)] + at)] = FROM_WORD(word);
    }
    if (!is_checked) break;
    if (is_unsorted) local_max(&scratch->is_unsorted, round);
    group_barrier();
    if (scratch->is_unsorted < round) break;
    mend_stage(stage, ruler, pass, step);
  }
#endif
}

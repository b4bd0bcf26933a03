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
// radix_stage.inc, radix_look_back.inc, radix_stores.inc and radix_interleaved.inc; and one
// whenever the stage passes from readers to writers.
#pragma once
#include "lockstep/radix_count.inc"
#include "lockstep/radix_interleaved.inc"
#include "lockstep/radix_look_back.inc"
#include "lockstep/radix_stage.inc"
#include "lockstep/radix_stores.inc"

#define TRUSTS_ATOMICS (HAS_WAVE_MATCH && !HAS_VALUES && (LOCKSTEP_SM > 0 || LOCKSTEP_SIMULATOR))
// Lanes queue for a cursor that they share, so voting is faster where a team has this many ties.
#define CROWDED (ITEMS + 8)

typedef struct PassScratch {
  Workspace work;
  u32 recounts[DIGITS];
  // What a place in the stage needs added to be one in the output, by its key's digit.
  ACC shifts[DIGITS];
  GroupScratch group;
  Ruler ruler;  // here, since no registers are free to keep it
  u32 silent;
  u32 is_crowded;
  u32 is_unsorted;
  u32 ticket;
} PassScratch;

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

// Oclgrind cannot copy a struct out of local memory. On a GPU, a copy by fields spills registers.
#ifdef LOCKSTEP_OCLGRIND
LOCKSTEP_FUNCTION Ruler copy_by_fields(IN_LOCAL const Ruler* from) {
  const Ruler ruler = {from->least,  from->most,   from->scale,
                       from->factor, from->offset, from->shift};
  return ruler;
}
#define COPY_OF_RULER(ruler) copy_by_fields(&(ruler))
#else
#define COPY_OF_RULER(ruler) (ruler)
#endif

LOCKSTEP_FUNCTION Ruler ruler_of_pass(bool may_have_ruler, IN_LOCAL const PassScratch* scratch) {
  return may_have_ruler ? COPY_OF_RULER(scratch->ruler) : plain_ruler();
}

// Gives a loop over the tile's keys a copy for the plain ruler, without the others' arithmetic.
// With bare 32-bit keys, where instructions are the limit, a ruler of values has one too. Only
// these loops are copied, since a copy of the whole pass slows each by 5%, even if it never runs.
#define SPLITS_RULERS (MEASURES_VALUES && KEY_BITS == 32 && !HAS_VALUES)
#define FOR_KIND_OF_RULER(...)                                 \
  if (!may_have_ruler || step >> STEP_LOW_DIGITS_SHIFT == 0) { \
    const Ruler ruler = plain_ruler();                         \
    __VA_ARGS__;                                               \
  } else if (SPLITS_RULERS && scratch->ruler.scale != 0) {     \
    const Ruler ruler = COPY_OF_RULER(scratch->ruler);         \
    __VA_ARGS__;                                               \
  } else {                                                     \
    Ruler ruler = COPY_OF_RULER(scratch->ruler);               \
    if (SPLITS_RULERS) ruler.scale = 0;                        \
    __VA_ARGS__;                                               \
  }

LOCKSTEP_FUNCTION void count_held(const WORD words[ITEMS], Ruler ruler, u32 pass, bool keeps_digits,
                                  Places* digits, IN_LOCAL Cursors* cursors) {
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 digit = digit_on(ruler, words[held], pass);
    if (keeps_digits) keep_digit(digit, held, digits);
    local_increment(cursor_for(digit, cursors));
  }
}

// Tile `number` of the launch's `tiles`. A launch has fewer than 2^30 keys, so that a status word
// can count them. Its last tile leaves the digits' starts for the next launch, and `portion` says
// which of their two rows is this one's. A pass that `may_have_ruler` keeps its digits from the
// counting, while those of the plain ruler are cheaper to work out again.
LOCKSTEP_FUNCTION void pass_tile(bool may_have_ruler, Pass launch, u64 keys, u32 pass, u32 step,
                                 u32 number, u32 tiles, IN_LOCAL PassScratch* scratch) {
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
  const Ruler chosen = may_have_ruler ? chosen_ruler(launch.words) : plain_ruler();
  if (may_have_ruler && item_index() == 0) scratch->ruler = chosen;
#if !HAS_VALUES
  // The first pass has no lower digits to keep in order, nor has a tile whose ends agree in them.
  const bool is_checked = TRUSTS_ATOMICS && (step & (STEP_READS_IN | STEP_MUST_VOTE)) == 0 &&
                          pass > 0 &&
                          descends(TO_WORD(from[tile * TILE + count - 1]),
                                   TO_WORD(from[tile * TILE]), chosen, pass - 1, step);
#endif
  group_barrier();
  Places kept_digits;
  FOR_KIND_OF_RULER(count_held(held_words, ruler, pass, may_have_ruler, &kept_digits, cursors))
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
  const bool claims_places =
      !HAS_VALUES && (step & (STEP_READS_IN | STEP_MUST_VOTE)) == STEP_READS_IN;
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
          may_have_ruler ? place_of(held, &kept_digits) : digit_of(held_words[held], pass);
      put_word(held_words[held], held, local_increment(cursor_for(digit, cursors)), &places, stage);
    }
  } else {
    UNROLL_IF_CHEAP
    for (u32 held = 0; held < ITEMS; ++held) {
      const u32 digit =
          may_have_ruler ? place_of(held, &kept_digits) : digit_of(held_words[held], pass);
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
            reads_interleaved(step) ? 2 : 1, ruler_of_pass(may_have_ruler, scratch), pass,
            scratch->recounts);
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
    swap_keys_for_values(held_words, values, &places, stage);
    FOR_KIND_OF_RULER(store_interleaved(held_words, count, ruler, pass, scratch->shifts, stage,
                                        interleaved_in((step & STEP_WRITES_OUT) != 0, room)))
    return;
  }
#endif
  IN_GLOBAL K* to = TARGET_OF(step, launch.out, launch.spare);
#if HAS_VALUES
  u32 digits[(ITEMS + 3) / 4];
  FOR_KIND_OF_RULER(store_keys_of_pairs(to, count, ruler, pass, digits, scratch->shifts, stage))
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
    bool is_unsorted;
    FOR_KIND_OF_RULER(is_unsorted = store_bare_keys(to, count, ruler, pass, step, is_checked,
                                                    scratch->shifts, stage))
    if (!is_checked) break;
    if (is_unsorted) local_max(&scratch->is_unsorted, round);
    group_barrier();
    if (scratch->is_unsorted < round) break;
    mend_stage(stage, ruler_of_pass(may_have_ruler, scratch), pass, step);
  }
#endif
}

// The end of a pass: the stage holds the tile's keys in order, and each digit's run is stored in
// one piece. A key's place in the output is its place in the stage plus its digit's entry in
// `shifts`.
//
// Barriers: in mend_stage, one orders each step's swaps before the next.
#pragma once
#include "lockstep/radix_ruler.inc"
#include "lockstep/radix_stage.inc"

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

// Returns whether the work-item met keys that are out of order, if it `is_checked`.
LOCKSTEP_FUNCTION bool store_bare_keys(IN_GLOBAL K* to, u32 count, Ruler ruler, u32 pass, u32 step,
                                       bool is_checked, IN_LOCAL const ACC* shifts,
                                       IN_LOCAL const WORD* stage) {
  bool is_unsorted = false;
  // PoCL vectorises this loop, and would then warn that it cannot unroll it.
#if NATIVE
#pragma unroll 8
#endif
  for (u32 at = item_index(); at < count; at += WG) {
    const WORD word = stage[at];
    if (is_checked) is_unsorted |= descends(stage[at - min(at, 1u)], word, ruler, pass, step);
    to[(ACC)(shifts[digit_on(ruler, word, pass)] + at)] = FROM_WORD(word);
  }
  return is_unsorted;
}

// `digits` gets a byte for each key, by which its value follows it.
LOCKSTEP_FUNCTION void store_keys_of_pairs(IN_GLOBAL K* to, u32 count, Ruler ruler, u32 pass,
                                           u32* digits, IN_LOCAL const ACC* shifts,
                                           IN_LOCAL const WORD* stage) {
  // Or NVRTC would keep every `at` for the values' stores, and spill some of them.
  const u32 first_at = SHARES_STAGE ? force_recompute(item_index()) : item_index();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 at = held * WG + first_at;
    const u32 digit = digit_on(ruler, stage[at], pass);
    digits[held / 4] = (held % 4 == 0 ? 0 : digits[held / 4]) | digit << (held % 4 * 8);
    if (PLACES_PER_WORD > 1) digits[held / 4] = keep_packed(digits[held / 4]);
    if (at < count) to[(ACC)(shifts[digit] + at)] = FROM_WORD(stage[at]);
  }
}

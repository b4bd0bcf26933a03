// What the kernels of a radix sort share: a key's digits, from the least significant, and the
// words that say what each pass does. T is unused, and ACC holds a position.
#pragma once

#define DIGITS 256
#define PASSES (KEY_BITS / 8)
#define TILE (WG * ITEMS)
// The digits that one work-item looks after, from OWN_DIGITS * item_index() on.
#define OWN_DIGITS ((DIGITS + WG - 1) / WG)
// The table `starts` has two rows of DIGITS for each pass, and from here a row of counts for each.
#define COUNTS_AT (2 * PASSES * DIGITS)

LOCKSTEP_FUNCTION u32 digit_of(WORD word, u32 pass) {
// One instruction for two gains only in the largest tiles of bare keys.
#if SHARES_STAGE && KEY_BITS == 32 && !HAS_VALUES
  return byte_of(word, pass);
#else
  return (u32)(word >> (8 * pass)) & (DIGITS - 1);
#endif
}

// A pass whose digit is the same in every key is left out. The others alternate between `out` and
// `spare` so that the last writes `out`, and between the two tables of status words.
#define STEP_RUNS 1
#define STEP_READS_IN 2
#define STEP_WRITES_OUT 4
#define STEP_IS_ODD 8
// Where the lowest digits are ignored, they cannot show that ties changed places.
#define STEP_MUST_VOTE 16
#define STEP_IS_LAST 64

// A sort's header has each pass's step, and then these, which radix_common.inc writes.
#define COMMON_KEYS PASSES
#define RARE_KEYS (PASSES + 1)
#define STEP_HAS_RARE_KEYS 32
// And these, for a hybrid sort: how many low digits get no pass, and a list's length.
#define LOW_DIGITS (PASSES + 2)
#define CHUNKS (PASSES + 3)
// Each pass has a counter from here on, from which its groups may draw their tiles.
#define TICKETS (PASSES + 4)
// A hybrid sort's ruler stands here, and then what its survey found.
#define RULER 32
#define FINDINGS 48
// A step holds the number of low digits too, from this bit on.
#define STEP_LOW_DIGITS_SHIFT 8

// The header says so only if the sort has looked for them.
LOCKSTEP_FUNCTION bool has_common_keys(IN_GLOBAL const u32* header, u32 seeks_common) {
  return seeks_common != 0 && header[COMMON_KEYS] > 0;
}

#define SOURCE_OF(step, in, out, spare) \
  (((step)&STEP_READS_IN) != 0 ? (in) : ((step)&STEP_WRITES_OUT) != 0 ? (spare) : (out))
#define TARGET_OF(step, out, spare) (((step)&STEP_WRITES_OUT) != 0 ? (out) : (spare))

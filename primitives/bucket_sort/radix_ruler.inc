// A ruler spreads the range that the keys occupy over all words, and never changes their order. The
// top digits of a key's reading are then its bucket in a hybrid sort (hybrid_stages.hpp).
//
// A ruler is linear in the keys' words, which suits integers, and floats of many magnitudes. For
// other floats, whose exponents would put most of them into a few buckets, it is linear in their
// values. Keys beyond either end read as that end. The upper end reads as the largest word, as a
// tile's padding must.
#pragma once
#include "lockstep/radix_digits.inc"

typedef struct Ruler {
  WORD least;
  WORD most;
  WORD scale;  // the bits of the float that turns a value into an integer, or 0 to take the word
  WORD factor;
  WORD offset;
  u32 shift;  // a wide range of words loses this many bits, so that a whole `factor` can stretch it
} Ruler;

// The integer that the ruler is linear in.
LOCKSTEP_FUNCTION WORD measure_of(WORD word, Ruler ruler) {
#if MEASURES_VALUES && KEY_BITS == 32
  if (ruler.scale != 0) return (i32)(f32_from_bits(FROM_WORD(word)) * f32_from_bits(ruler.scale));
#elif MEASURES_VALUES
  if (ruler.scale != 0) return (i64)(f64_from_bits(FROM_WORD(word)) * f64_from_bits(ruler.scale));
#endif
  return word >> ruler.shift;
}

LOCKSTEP_FUNCTION WORD reading_of(WORD word, Ruler ruler) {
  return measure_of(min(max(word, ruler.least), ruler.most), ruler) * ruler.factor + ruler.offset;
}

LOCKSTEP_FUNCTION u32 digit_on(Ruler ruler, WORD word, u32 pass) {
  return digit_of(reading_of(word, ruler), pass);
}

LOCKSTEP_FUNCTION u32 top_of_reading(WORD word, Ruler ruler) {
  return (u32)(reading_of(word, ruler) >> (KEY_BITS - 32));
}

// Its readings are the words themselves.
LOCKSTEP_FUNCTION Ruler plain_ruler(void) {
  const Ruler ruler = {0, ~(WORD)0, 0, 1, 0, 0};
  return ruler;
}

// Ruler 0 measures words, and ruler 1 values.
#define RULERS (1 + MEASURES_VALUES)
// Two of a ruler's trials are of its buckets, with the fewest digits that could do and one more.
#define CELL_TRIAL 2
#define TRIALS 3

// What radix_survey.inc finds out about a ruler.
typedef struct Finding {
  Ruler ruler;
  u32 fewest_digits;
  u32 has_failed[TRIALS];
  u32 pairs[TRIALS];  // of samples that share a bucket, or a cell
  u32 unequal_pairs;  // that share a cell
} Finding;

LOCKSTEP_FUNCTION IN_GLOBAL Finding* finding_of(IN_GLOBAL const u32* header, u32 ruler) {
  return (IN_GLOBAL Finding*)(header + FINDINGS) + ruler;
}

typedef struct Route {
  u32 low_digits;  // that get no pass. It is 0 where the sort is not hybrid.
  Ruler ruler;
} Route;

// The fewest digits that passed their trial, on a ruler whose cells did too. Of two such rulers, it
// takes the one with the emptier cells.
LOCKSTEP_FUNCTION Route surveyed_route(IN_GLOBAL const u32* header, bool was_surveyed) {
  Route route = {0, plain_ruler()};
  LOCKSTEP_UNROLL
  for (u32 choice = 0; choice < CELL_TRIAL * RULERS; ++choice) {
    if (!MAY_BE_HYBRID || !was_surveyed) break;
    const bool prefers_values = finding_of(header, RULERS - 1)->pairs[CELL_TRIAL] <
                                finding_of(header, 0)->pairs[CELL_TRIAL];
    IN_GLOBAL const Finding* finding = finding_of(header, (choice + prefers_values) % RULERS);
    const u32 trial = choice / RULERS;
    const u32 low_digits = PASSES - finding->fewest_digits - trial;
    if ((finding->has_failed[trial] | finding->has_failed[CELL_TRIAL] | route.low_digits) != 0)
      continue;
    route.low_digits = low_digits;
    route.ruler = finding->ruler;
  }
  return route;
}

// As plan_passes has left it for the later launches.
LOCKSTEP_FUNCTION Ruler chosen_ruler(IN_GLOBAL const u32* header) {
  return *(IN_GLOBAL const Ruler*)(header + RULER);
}

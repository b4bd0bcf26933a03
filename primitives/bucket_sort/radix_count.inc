// The start of a radix sort: counts every pass's digits in one read of the keys, and works out
// where each digit starts and which passes are needed.
//
// Barriers: in count_digits, one follows each of the zeros, the counting and the reads. In
// plan_passes, those of group_scan, and one that frees the scratch.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/radix_ruler.inc"

// Adds atomically, and gives what was there before.
LOCKSTEP_FUNCTION ACC advance_position(IN_GLOBAL ACC* position, u32 amount) {
#if ACC_BYTES == 8
  return global_add64(position, amount);
#else
  return global_add(position, amount);
#endif
}

// A group counts so many keys at a time. Those of a large tile would take too many registers.
#define BATCH_ITEMS (ITEMS < 24 ? ITEMS : 24)
#define BATCH (WG * BATCH_ITEMS)

// A wave's lanes queue where their counters share a bank of local memory. So where a large tile
// shows that there is room, each counter has 16 copies, and only two lanes can meet. Two passes
// then share a word, and a group hands in its counts before 16 bits overflow.
#if KEY_BITS == 32 && TILE >= 8192
#define COPIES 16
#define COUNTER_BITS 16
#else
#define COPIES 1
#define COUNTER_BITS 32
#endif
#define COUNTERS_PER_WORD (32 / COUNTER_BITS)
#define COUNTER_WORDS (PASSES / COUNTERS_PER_WORD * DIGITS * COPIES)
#define LARGEST_COUNT (~0u >> (32 - COUNTER_BITS))
#define BATCHES_PER_ROUND (LARGEST_COUNT / ((WG + COPIES - 1) / COPIES * BATCH_ITEMS))

LOCKSTEP_FUNCTION u32 counter_word(u32 pass, u32 digit, u32 copy) {
  return (pass / COUNTERS_PER_WORD * DIGITS + digit) * COPIES + copy % COPIES;
}

LOCKSTEP_FUNCTION u32 counter_shift(u32 pass) { return pass % COUNTERS_PER_WORD * COUNTER_BITS; }

LOCKSTEP_FUNCTION void count_digit(WORD word, u32 pass, IN_LOCAL u32* counters) {
  local_add(counters + counter_word(pass, digit_of(word, pass), item_index()),
            1u << counter_shift(pass));
}

LOCKSTEP_FUNCTION u32 total_of_copies(u32 pass, u32 digit, IN_LOCAL const u32* counters) {
  u32 total = 0;
  // Neighbours start at different copies, and so in different banks.
  for (u32 copy = digit / 2; copy < digit / 2 + COPIES; ++copy)
    total += counters[counter_word(pass, digit, copy)] >> counter_shift(pass) & LARGEST_COUNT;
  return total;
}

// All of the `count` keys are asked for before any is used, so that their loads overlap.
LOCKSTEP_FUNCTION void count_batch(IN_GLOBAL const K* keys, u32 count, Route route,
                                   IN_LOCAL u32* counters) {
  keys += item_index();
  const i32 left = count == BATCH ? BATCH : (i32)count - (i32)item_index();
  WORD words[BATCH_ITEMS];
  LOCKSTEP_UNROLL
  for (i32 held = 0; held < BATCH_ITEMS; ++held)
    words[held] = TO_WORD(held * WG < left ? keys[held * WG] : 0);
  if (route.low_digits > 0) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < BATCH_ITEMS; ++held)
      words[held] = reading_of(words[held], route.ruler);
  }
  LOCKSTEP_UNROLL
  for (u32 pass = 0; pass < PASSES; ++pass) {
    if (pass < route.low_digits) continue;
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < BATCH_ITEMS; ++held) {
      if (held * WG < left) count_digit(words[held], pass, counters);
    }
  }
}

GROUP_KERNEL void clear_counts(IN_GLOBAL ACC* counts, u64 counts_offset, u64 first_group) {
  allow_next_launch();
  for (u32 at = item_index(); at < PASSES * DIGITS; at += WG) counts[counts_offset + at] = 0;
}

// It also clears the first pass's status words, which follow the header.
GROUP_KERNEL void count_digits(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL const K* spare,
                               u64 spare_offset, IN_GLOBAL ACC* counts, u64 counts_offset,
                               IN_GLOBAL u32* header, u64 header_offset, u64 n, u32 seeks_common,
                               u32 is_hybrid, u64 first_group) {
  GROUP_LOCAL u32 counters[COUNTER_WORDS];
  allow_next_launch();
  in += in_offset;
  header += header_offset;
  if (seeks_common != 0 || is_hybrid != 0) await_previous_launch();
  const bool has_rare_keys = has_common_keys(header, seeks_common);
  const Route route = surveyed_route(header, is_hybrid != 0 && !has_rare_keys);
  if (has_rare_keys) {
    in = spare + spare_offset;
    n = header[RARE_KEYS];
  }
  for (u64 tile = group_index(); tile * TILE < n; tile += group_count()) {
    for (u32 digit = item_index(); digit < DIGITS; digit += WG)
      header[(1 + tile) * DIGITS + digit] = 0;
  }
  const u64 stride = (u64)group_count() * BATCH;
  for (u64 round = (u64)group_index() * BATCH; round < n; round += BATCHES_PER_ROUND * stride) {
    for (u32 at = item_index(); at < COUNTER_WORDS; at += WG) counters[at] = 0;
    group_barrier();
    for (u64 first = round; first < min(n, round + BATCHES_PER_ROUND * stride); first += stride) {
      // A whole batch has code of its own, without the tests.
      if (n - first >= BATCH) {
        count_batch(in + first, BATCH, route, counters);
      } else {
        count_batch(in + first, (u32)(n - first), route, counters);
      }
    }
    group_barrier();
    await_previous_launch();
    for (u32 at = route.low_digits * DIGITS + item_index(); at < PASSES * DIGITS; at += WG) {
      const u32 total = total_of_copies(at / DIGITS, at % DIGITS, counters);
      if (total > 0) advance_position(counts + counts_offset + at, total);
    }
    group_barrier();
  }
}

// Group `p` plans pass `p`. A digit that is the same in every key is that of the first key. The
// digits below `first_pass` are ignored.
GROUP_KERNEL void plan_passes(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL ACC* starts,
                              u64 starts_offset, IN_GLOBAL u32* steps, u64 steps_offset, u64 n,
                              u32 first_pass, u32 seeks_common, u32 is_hybrid, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  allow_next_launch();
  const WORD first_word = TO_WORD(in[in_offset]);
  await_previous_launch();
  IN_GLOBAL const ACC* counts = starts + starts_offset + COUNTS_AT;
  const u32 pass = (u32)first_group + group_index();
  u32 needed = 0;
  LOCKSTEP_UNROLL
  for (u32 other = 0; other < PASSES; ++other)
    needed |= (counts[other * DIGITS + digit_of(first_word, other)] < n ? 1u : 0u) << other;
  // Even keys that are all equal must reach `out`.
  needed = max(needed >> first_pass, 1u) << first_pass;
  // An even number of passes takes the rare keys from `spare` and back.
  const bool has_rare_keys = has_common_keys(steps + steps_offset, seeks_common);
  const Route hybrid = surveyed_route(steps + steps_offset, is_hybrid != 0 && !has_rare_keys);
  const u32 low_digits = hybrid.low_digits;
  if (has_rare_keys || low_digits > 0) needed = (1u << PASSES) - (1u << low_digits);
  if (MAY_BE_HYBRID && pass == 0 && item_index() == 0) {
    *(IN_GLOBAL Ruler*)(steps + steps_offset + RULER) = hybrid.ruler;
    steps[steps_offset + LOW_DIGITS] = low_digits;
    steps[steps_offset + CHUNKS] = 0;
  }

  const u32 first = item_index() * OWN_DIGITS;
  const u32 end = min(first + OWN_DIGITS, (u32)DIGITS);
  ACC total = 0;
  for (u32 digit = first; digit < end; ++digit) total += counts[pass * DIGITS + digit];
  ACC start = group_scan(total, &scratch).before;
  for (u32 digit = first; digit < end; ++digit) {
    starts[starts_offset + 2 * pass * DIGITS + digit] = start;
    start += counts[pass * DIGITS + digit];
  }
  const u32 earlier = count_ones(needed & ((1u << pass) - 1));
  // Ordering the buckets of a hybrid sort moves the keys once more.
  const u32 later = count_ones(needed >> pass >> 1) + min(low_digits, 1u);
  if (item_index() == 0) {
    steps[steps_offset + TICKETS + pass] = 0;
    const u32 route =
        has_rare_keys ? STEP_HAS_RARE_KEYS + (later % 2 == 1 ? STEP_WRITES_OUT : 0)
                      : (earlier == 0 ? STEP_READS_IN : 0) + (later % 2 == 0 ? STEP_WRITES_OUT : 0);
    steps[steps_offset + pass] = (needed >> pass & 1) * STEP_RUNS + route +
                                 (later == 0 ? STEP_IS_LAST : 0) + earlier % 2 * STEP_IS_ODD +
                                 (first_pass > 0 ? STEP_MUST_VOTE : 0) +
                                 (low_digits << STEP_LOW_DIGITS_SHIFT);
  }
}

// Saves a sort of 64-bit keys most of its passes. Among n spread-out keys, the top log2(n) bits
// nearly decide the order. So the passes sort only on a prefix of the top digits, and the short
// runs of keys that share a prefix are then put in order by comparing.
//
// How it works.
// 1. compare_samples compares about n / 2 random pairs of keys. A pair shares a prefix with the
//    probability (mean run length) / n, so twice the number of such pairs estimates that length.
// 2. choose_prefix takes the shortest prefix whose runs are short enough. If none saves two passes,
//    as with clustered or repeated keys, every digit is sorted and the later steps do nothing.
// 3. order_runs gives each key its rank in its run, by counting the smaller ones in local memory.
//    Ties go by position, so the sort stays stable.
// 4. order_long_runs does the same from global memory, for the rare runs that leave a window.
//
// Its limit: ranking takes the sum of the runs' squared lengths, which is what step 1 estimates.
// The samples' positions are random, so no input can hide a long run from it except by chance. A
// wrong estimate costs time, and never changes the result.
//
// Barriers: in compare_samples and choose_prefix, one orders the zeros and samples before their
// use, and one the sums before their reads. In order_runs, one orders the zeros before the marks,
// one the window before its reads, and one those reads and the rows' flags before the next window.
#pragma once
#include "lockstep/radix_digits.inc"

// The plan defines PARTNERS, WINDOW_ROWS and MARGIN.
#define WINDOW (WG * WINDOW_ROWS)
#define STRIDE (WINDOW - 2 * MARGIN)
#define HEAD_WORDS ((WINDOW + 31) / 32)
// A prefix has at least two digits, whose place in a word can then hold a position in the window.
#define HIGHEST_LOW_DIGITS (PASSES - 2)
// From about this mean length of a run, another pass is faster than ranking.
#define LONGEST_MEAN_RUN 24

// A row of `findings` has, for each d up to HIGHEST_LOW_DIGITS, how many pairs agree from digit d
// up and differ just below. Then comes a word with a bit for each digit that was seen to vary.
#define COUNTS (HIGHEST_LOW_DIGITS + 1)
#define VARYING COUNTS
#define FINDING_WORDS (COUNTS + 1)

LOCKSTEP_FUNCTION u32 random_position(u64 seed, u64 n) {
  seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9UL;
  seed = (seed ^ seed >> 27) * 0x94d049bb133111ebUL;
  return (u32)((seed >> 32) * n >> 32);
}

// Adds to `sums` what this work-item's sample has in common with the next PARTNERS.
LOCKSTEP_FUNCTION void count_shared_prefixes(IN_LOCAL const WORD* own, IN_LOCAL u32* sums) {
  // A byte for each count, so PARTNERS is below 256.
  u64 counts = 0;
#pragma unroll 8
  for (u32 partner = 1; partner <= PARTNERS; ++partner) {
    const WORD difference = own[0] ^ own[partner];
    if (difference >> 8 * HIGHEST_LOW_DIGITS != 0) continue;
    const u32 high = (u32)(difference >> 32);
    const u32 bits = high != 0 ? 64 - leading_zeros(high) : 32 - leading_zeros((u32)difference);
    counts += (u64)1 << ((bits + 7) & ~7u);
  }
  for (u32 digit = 0; counts != 0; ++digit, counts >>= 8) {
    if ((counts & 255) != 0) local_add(sums + digit, (u32)counts & 255);
  }
}

GROUP_KERNEL void compare_samples(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL u32* findings,
                                  u64 findings_offset, u64 n, u64 seed, u64 first_group) {
  GROUP_LOCAL WORD samples[WG + PARTNERS];
  GROUP_LOCAL u32 found[FINDING_WORDS];
  allow_next_launch();
  in += in_offset;
  const u64 group = first_group + group_index();
  for (u32 at = item_index(); at < WG + PARTNERS; at += WG)
    samples[at] = TO_WORD(in[random_position(seed + group * (WG + PARTNERS) + at, n)]);
  for (u32 at = item_index(); at < FINDING_WORDS; at += WG) found[at] = 0;
  group_barrier();
  count_shared_prefixes(samples + item_index(), found);
  if (item_index() == 0) {
    WORD varying = 0;
    for (u32 partner = 1; partner <= 16; ++partner) varying |= samples[0] ^ samples[partner];
    for (u32 digit = 0; digit < PASSES; ++digit)
      found[VARYING] |= (digit_of(varying, digit) != 0 ? 1u : 0u) << digit;
  }
  group_barrier();
  await_previous_launch();
  for (u32 at = item_index(); at < FINDING_WORDS; at += WG)
    findings[findings_offset + group * FINDING_WORDS + at] = found[at];
}

// The most low digits that may go unsorted.
LOCKSTEP_FUNCTION u32 most_low_digits(IN_LOCAL const u32* counts, u64 pairs, u64 n) {
  u32 low_digits = 0;
  u64 sharing = counts[0];
  for (u32 digits = 1; digits < COUNTS; ++digits) {
    sharing += counts[digits];
    if (sharing * n <= LONGEST_MEAN_RUN * pairs) low_digits = digits;
  }
  return low_digits;
}

// One group runs it.
GROUP_KERNEL void choose_prefix(IN_GLOBAL const u32* findings, u64 findings_offset,
                                IN_GLOBAL u32* header, u64 header_offset, u64 n, u32 rows,
                                u32 seeks_common, u64 first_group) {
  GROUP_LOCAL u32 sums[COUNTS];
  allow_next_launch();
  for (u32 at = item_index(); at < COUNTS; at += WG) sums[at] = 0;
  group_barrier();
  await_previous_launch();
  findings += findings_offset;
  header += header_offset;
  u32 own[COUNTS] = {0};
#pragma unroll 2
  for (u32 row = item_index(); row < rows; row += WG) {
    LOCKSTEP_UNROLL
    for (u32 at = 0; at < COUNTS; ++at) own[at] += findings[row * FINDING_WORDS + at];
  }
  LOCKSTEP_UNROLL
  for (u32 at = 0; at < COUNTS; ++at) {
    if (own[at] != 0) local_add(sums + at, own[at]);
  }
  group_barrier();
  if (item_index() == 0) {
    const u32 low_digits = most_low_digits(sums, (u64)rows * WG * PARTNERS, n);
    // A digit that never varies costs no pass in any case.
    const u32 saved_passes = count_ones(findings[VARYING] & ((1u << low_digits) - 1));
    const bool has_common_keys = seeks_common != 0 && header[COMMON_KEYS] > 0;
    header[LOW_DIGITS] = saved_passes >= 2 && !has_common_keys ? low_digits : 0;
    header[LONG_ROWS] = 0;
  }
}

typedef struct RunScratch {
  WORD ranked[WINDOW];  // each key's lower 48 bits above its position, so that no two are equal
  // A bit for each position at which a run begins, between two words of zeros.
  u32 heads[HEAD_WORDS + 2];
  u32 is_long[WINDOW_ROWS];
} RunScratch;

// All work-items call it together.
LOCKSTEP_FUNCTION void mark_head(bool is_head, u32 at, IN_LOCAL u32* heads) {
#if HAS_WAVE_MATCH
  const Lanes votes = lanes_where(is_head);
  if (item_index() % 32 == 0)
    heads[1 + at / 32] = (u32)(votes >> (WAVE_WIDTH == 32 ? 0 : lane_index()));
#else
  if (is_head) local_add(heads + 1 + at / 32, 1u << at % 32);
#endif
}

// The 32 marks that end with that of `at`. With `heads + 1`, the 32 after it.
LOCKSTEP_FUNCTION u32 marks_up_to(u32 at, IN_LOCAL const u32* heads) {
  return (u32)(((u64)heads[at / 32 + 1] << 32 | heads[at / 32]) >> (at % 32 + 1));
}

// The place in the window of the key at `at`, or WINDOW if its run leaves the window.
LOCKSTEP_FUNCTION u32 place_in_run(u32 at, IN_LOCAL const RunScratch* scratch) {
  u32 begin = at;
  u32 last = at;
  u32 behind = marks_up_to(at, scratch->heads);
  u32 ahead = marks_up_to(at, scratch->heads + 1);
  if (behind == 0 || ahead == 0) {
    while (behind == 0 && begin >= 32) behind = marks_up_to(begin -= 32, scratch->heads);
    while (ahead == 0 && last + 32 < WINDOW) ahead = marks_up_to(last += 32, scratch->heads + 1);
    if (behind == 0 || ahead == 0) return WINDOW;
  }
  begin -= leading_zeros(behind);
  last += count_ones(~ahead & (ahead - 1));
  const WORD word = scratch->ranked[at];
  // Two at a time, after the first alone if the run's length is odd.
  const u32 odd = ~(last - begin) & 1;
  u32 place = begin + (scratch->ranked[begin] < word ? odd : 0);
#pragma unroll 1
  for (IN_LOCAL const WORD* other = scratch->ranked + begin + odd; other < scratch->ranked + last;
       other += 2)
    place += (other[0] < word ? 1 : 0) + (other[1] < word ? 1 : 0);
  return place;
}

// A group places the keys of a window, but for a MARGIN at either end, which it only reads. A row
// of WG keys in which some run leaves the window goes into `long_rows`, by its first position.
GROUP_KERNEL void order_runs(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to,
                             u64 to_offset, IN_GLOBAL const V* values_from, u64 values_from_offset,
                             IN_GLOBAL V* values_to, u64 values_to_offset, IN_GLOBAL u32* header,
                             u64 header_offset, IN_GLOBAL u32* long_rows, u64 long_rows_offset,
                             u64 n, u64 first_group) {
  GROUP_LOCAL RunScratch scratch;
  allow_next_launch();
  await_previous_launch();
  const u32 low_digits = header[header_offset + LOW_DIGITS];
  if (low_digits == 0) return;
  const WORD prefix = ~(WORD)0 << 8 * low_digits;
  for (i64 start = (i64)group_index() * STRIDE - MARGIN; start + MARGIN < (i64)n;
       start += (i64)group_count() * STRIDE) {
    // The part of the window that lies in the array.
    const u32 first = (u32)max(-start, (i64)0);
    const u32 end = (u32)min((i64)n - start, (i64)WINDOW);
    IN_GLOBAL const K* own_keys = from + from_offset + start + item_index();
    IN_GLOBAL const V* own_values = values_from + values_from_offset + start + item_index();
    K keys[WINDOW_ROWS];
    K previous[WINDOW_ROWS];
    V values[WINDOW_ROWS];
    if (start > 0 && end == WINDOW) {
      LOCKSTEP_UNROLL
      for (i32 row = 0; row < WINDOW_ROWS; ++row) {
        keys[row] = own_keys[row * WG];
        previous[row] = own_keys[row * WG - 1];
        if (HAS_VALUES) values[row] = own_values[row * WG];
      }
    } else {
      LOCKSTEP_UNROLL
      for (i32 row = 0; row < WINDOW_ROWS; ++row) {
        const u32 at = row * WG + item_index();
        const bool is_inside = at >= first && at < end;
        keys[row] = is_inside ? own_keys[row * WG] : 0;
        previous[row] = is_inside && start + at > 0 ? own_keys[row * WG - 1] : ~keys[row];
        if (HAS_VALUES) values[row] = is_inside ? own_values[row * WG] : 0;
      }
    }
    for (u32 at = item_index(); at < HEAD_WORDS + 2; at += WG) {
      if (!HAS_WAVE_MATCH || at == 0 || at > HEAD_WORDS) scratch.heads[at] = 0;
    }
    for (u32 row = item_index(); row < WINDOW_ROWS; row += WG) scratch.is_long[row] = 0;
    if (!HAS_WAVE_MATCH) group_barrier();
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < WINDOW_ROWS; ++row) {
      const u32 at = row * WG + item_index();
      scratch.ranked[at] = TO_WORD(keys[row]) << 16 | at;
      // Keys share a prefix just where their words do.
      mark_head(((keys[row] ^ previous[row]) & prefix) != 0, at, scratch.heads);
    }
    group_barrier();

    IN_GLOBAL K* window_keys = to + to_offset + start;
    IN_GLOBAL V* window_values = values_to + values_to_offset + start;
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < WINDOW_ROWS; ++row) {
      const u32 at = row * WG + item_index();
      if ((row * WG < MARGIN && at < MARGIN) || at >= min(end, (u32)(WINDOW - MARGIN))) continue;
      const u32 place = place_in_run(at, &scratch);
      if (place == WINDOW) {
        local_max(scratch.is_long + row, 1);
        continue;
      }
      window_keys[place] = keys[row];
      if (HAS_VALUES) window_values[place] = values[row];
    }
    group_barrier();
    for (u32 row = item_index(); row < WINDOW_ROWS; row += WG) {
      if (scratch.is_long[row] != 0)
        long_rows[long_rows_offset + global_add(header + header_offset + LONG_ROWS, 1)] =
            (u32)(start + max(row * WG, (u32)MARGIN));
    }
  }
  end_with_early_return();
}

// How many of the `most` keys from `at` on, in this direction, share its prefix.
LOCKSTEP_FUNCTION u32 run_length_from(IN_GLOBAL const K* keys, u32 at, i64 direction, u32 most,
                                      u32 low_bits) {
  const WORD word = TO_WORD(keys[at]);
  u64 length = 0;
  u64 step = 1;
  // The step doubles until it first overshoots, and then halves.
  for (bool is_growing = true; step > 0; step = is_growing ? 2 * step : step / 2) {
    const bool is_shared =
        length + step <= most &&
        (TO_WORD(keys[at + direction * (i64)(length + step)]) ^ word) >> low_bits == 0;
    length += is_shared ? step : 0;
    is_growing &= is_shared;
  }
  return (u32)length;
}

// It places again those keys of a row that order_runs has placed, and in the same places.
GROUP_KERNEL void order_long_runs(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to,
                                  u64 to_offset, IN_GLOBAL const V* values_from,
                                  u64 values_from_offset, IN_GLOBAL V* values_to,
                                  u64 values_to_offset, IN_GLOBAL const u32* header,
                                  u64 header_offset, IN_GLOBAL const u32* long_rows,
                                  u64 long_rows_offset, u64 n, u64 first_group) {
  allow_next_launch();
  await_previous_launch();
  from += from_offset;
  const u32 low_bits = 8 * header[header_offset + LOW_DIGITS];
  for (u32 row = group_index(); row < header[header_offset + LONG_ROWS]; row += group_count()) {
    const u64 row_begin = long_rows[long_rows_offset + row];
    // A row is cut short by its window's margins.
    const u32 in_window = (u32)(row_begin % STRIDE) + MARGIN;
    const u32 row_end = min((in_window / WG + 1) * WG, (u32)(WINDOW - MARGIN));
    if (in_window + item_index() >= row_end || row_begin + item_index() >= n) continue;
    const u32 at = (u32)row_begin + item_index();
    const WORD word = TO_WORD(from[at]);
    const u32 begin = at - run_length_from(from, at, -1, at, low_bits);
    const u32 end = at + 1 + run_length_from(from, at, 1, (u32)(n - 1 - at), low_bits);
    u32 place = begin;
#pragma unroll 8
    for (u32 other = begin; other < end; ++other) {
      const WORD rival = TO_WORD(from[other]);
      place += rival < word || (rival == word && other < at) ? 1 : 0;
    }
    to[to_offset + place] = from[at];
    if (HAS_VALUES) values_to[values_to_offset + place] = values_from[values_from_offset + at];
  }
}

// Finds out from a random sample whether a hybrid sort pays, on which ruler, and with how many
// passes.
//
// How it works. Ordering the buckets takes longer as the sum of their squared sizes grows, and
// likewise with the cells. The share of all pairs of samples that have a bucket or a cell in common
// estimates just those sums, and a few times the root of n samples have enough such pairs.
// 1. draw_samples takes the samples. Each of its groups notes its least and its largest.
// 2. try_rulers lays each ruler between the least and the largest of all, and counts the pairs in a
//    hash table for each trial. A trial fails once it has more than the plan allows.
//
// The samples' positions are random, so no input can mislead them except by chance. A wrong choice
// costs time, and never changes the result.
//
// ACC is WORD, and OP the maximum. Barriers: those of group_reduce, and one that frees its scratch.
// In try_rulers, one follows the local counts, and one the sums of pairs.
#include "lockstep/group.inc"
#include "lockstep/radix_ruler.inc"

#define SIGN ((WORD)1 << (KEY_BITS - 1))
#define FRACTION_BITS (KEY_BITS == 32 ? 23 : 52)
#define EXPONENT_BIAS (KEY_BITS == 32 ? 127 : 1023)
// A measure is this many bits shorter than a word, so that the ruler's factor is at least 8.
#define SPARE_BITS 3

// The top half of SplitMix64's finalizer.
LOCKSTEP_FUNCTION u32 hash_of(u64 word) {
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9UL;
  return (u32)((word ^ word >> 27) * 0x94d049bb133111ebUL >> 32);
}

// Of `parts` equal parts of all 32-bit words.
LOCKSTEP_FUNCTION u32 part_of(u32 word, u32 parts) { return (u32)((u64)word * parts >> 32); }

LOCKSTEP_FUNCTION WORD largest_in_group(WORD word, IN_LOCAL GroupScratch* scratch) {
  word = group_reduce(word, scratch);
  group_barrier();
  return word;
}

// `ends` gets each group's largest sample, and then the complement of its least. The groups also
// clear the trials' tables.
GROUP_KERNEL void draw_samples(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL WORD* samples,
                               u64 samples_offset, IN_GLOBAL WORD* ends, u64 ends_offset,
                               IN_GLOBAL u32* tables, u64 tables_offset, IN_GLOBAL u32* header,
                               u64 header_offset, u32 n, u32 count, u32 fewest_digits, u64 seed,
                               u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  allow_next_launch();
  const u32 stride = group_count() * WG;
  WORD least = ~(WORD)0;
  WORD most = 0;
  for (u32 first = item_index() * group_count() + group_index(); first < count;
       first += ITEMS * stride) {
    WORD words[ITEMS];
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      const u32 at = first + held * stride < count ? first + held * stride : first;
      words[held] = TO_WORD(in[in_offset + part_of(hash_of(seed + at), n)]);
    }
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      least = min(least, words[held]);
      most = max(most, words[held]);
      if (first + held * stride < count)
        samples[samples_offset + first + held * stride] = words[held];
    }
  }
  for (u32 at = group_index() * WG + item_index(); at < RULERS * TRIALS * SLOTS_PER_SAMPLE * count;
       at += stride)
    tables[tables_offset + at] = 0;
  most = largest_in_group(most, &scratch);
  least = ~largest_in_group(~least, &scratch);
  if (item_index() == 0) {
    ends[ends_offset + group_index()] = most;
    ends[ends_offset + group_count() + group_index()] = ~least;
  }
  for (u32 ruler = 0; group_index() + item_index() == 0 && ruler < RULERS; ++ruler) {
    IN_GLOBAL Finding* finding = finding_of(header + header_offset, ruler);
    finding->fewest_digits = fewest_digits;
    finding->unequal_pairs = 0;
    for (u32 trial = 0; trial < TRIALS; ++trial) {
      finding->pairs[trial] = 0;
      finding->has_failed[trial] =
          trial != CELL_TRIAL && fewest_digits + trial > MOST_BUCKET_DIGITS;
    }
  }
  await_previous_launch();
}

// A word that hardly any key passes, given the largest sample of each of `groups` groups. Those
// differ more where the keys thin out slowly, so it lies beyond them by as much as they differ.
LOCKSTEP_FUNCTION WORD end_beyond(IN_GLOBAL const WORD* ends, u32 groups,
                                  IN_LOCAL GroupScratch* scratch) {
  const WORD end = ends[min(item_index(), groups - 1)];
  const WORD farthest = largest_in_group(end, scratch);
  const WORD nearest = ~largest_in_group(~end, scratch);
  return farthest + min(farthest - nearest, ~farthest);
}

// A power of two that leaves a word SPARE_BITS beside the values' range, with the sign that makes
// them ascend. It is 0 where they are not finite, or so small that it would not be.
LOCKSTEP_FUNCTION WORD scale_for(WORD least, WORD most) {
  const u32 exponent =
      (u32)(max(FROM_WORD(least) & ~SIGN, FROM_WORD(most) & ~SIGN) >> FRACTION_BITS);
  if (exponent < KEY_BITS || exponent > 2 * EXPONENT_BIAS) return 0;
  const WORD sign = TO_WORD((K)1) > TO_WORD((K)0) ? 0 : SIGN;
  return sign | (WORD)(2 * EXPONENT_BIAS + KEY_BITS - SPARE_BITS - 2 - exponent) << FRACTION_BITS;
}

LOCKSTEP_FUNCTION Ruler ruler_between(WORD least, WORD most, bool measures_values) {
  Ruler ruler = {least, most, measures_values ? scale_for(least, most) : 0, 1, 0, 0};
  if ((most - least) >> (KEY_BITS - SPARE_BITS) != 0) ruler.shift = SPARE_BITS;
  const WORD top = measure_of(most, ruler);
  ruler.factor = ~(WORD)0 / max(top - measure_of(least, ruler), (WORD)1);
  ruler.offset = ~(top * ruler.factor);
  return ruler;
}

LOCKSTEP_FUNCTION bool overflows(IN_GLOBAL u32* total, u32 more, u32 limit) {
  return more > 0 && global_add(total, more) + more > limit;
}

// A group takes one trial of one ruler, for a tile of samples. It first counts them in local
// memory, and fails at once if `hopeless_count` have the same part: they would queue for one word
// of the table.
GROUP_KERNEL void try_rulers(IN_GLOBAL const WORD* samples, u64 samples_offset,
                             IN_GLOBAL const WORD* ends, u64 ends_offset, IN_GLOBAL u32* tables,
                             u64 tables_offset, IN_GLOBAL u32* header, u64 header_offset, u32 n,
                             u32 count, u32 fewest_digits, u32 drawing_groups, u32 hopeless_count,
                             u32 most_bucket_pairs, u32 most_cell_pairs, u32 most_unequal_pairs,
                             u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u32 own_table[TILE];
  GROUP_LOCAL u32 is_hopeless;
  GROUP_LOCAL u32 pairs;
  GROUP_LOCAL u32 unequal_pairs;
  allow_next_launch();
  for (u32 at = item_index(); at < TILE; at += WG) own_table[at] = 0;
  if (item_index() == 0) is_hopeless = pairs = unequal_pairs = 0;
  await_previous_launch();
  const u32 group = (u32)first_group + group_index();
  const u32 trial = group % TRIALS;
  const u32 number = group / TRIALS % RULERS;
  const u32 first = group / (TRIALS * RULERS) * TILE + item_index();
  if (trial != CELL_TRIAL && fewest_digits + trial > MOST_BUCKET_DIGITS) return;
  samples += samples_offset;
  ends += ends_offset;
  WORD words[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) words[held] = samples[min(first + held * WG, count - 1)];
  const WORD most = end_beyond(ends, drawing_groups, &scratch);
  const WORD least = ~end_beyond(ends + drawing_groups, drawing_groups, &scratch);
  const Ruler ruler = ruler_between(least, most, number == 1);

  const u32 parts = trial == CELL_TRIAL ? n : 1u << 8 * (fewest_digits + trial);
  u32 hashes[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    hashes[held] = hash_of(part_of(top_of_reading(words[held], ruler), parts));
    if (first + held * WG < count &&
        local_increment(own_table + part_of(hashes[held], TILE)) == hopeless_count)
      local_max(&is_hopeless, 1);
  }
  group_barrier();

  // A slot counts the samples of its buckets. Cells have so few pairs that those of the hash would
  // drown them, so there it names one of its samples, plus one.
  const u32 slots = SLOTS_PER_SAMPLE * count;
  IN_GLOBAL u32* table = tables + tables_offset + (number * TRIALS + trial) * slots;
  u32 before[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    IN_GLOBAL u32* slot = table + part_of(hashes[held], slots);
    before[held] = is_hopeless != 0 || first + held * WG >= count ? 0
                   : trial == CELL_TRIAL ? global_max(slot, first + held * WG + 1)
                                         : global_add(slot, 1);
  }
  u32 own_pairs = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    if (trial != CELL_TRIAL) own_pairs += before[held];
    if (trial != CELL_TRIAL || before[held] == 0) continue;
    const WORD other = samples[before[held] - 1];
    if (hash_of(part_of(top_of_reading(other, ruler), parts)) != hashes[held]) continue;
    ++own_pairs;
    if (other != words[held]) local_increment(&unequal_pairs);
  }
  if (own_pairs > 0) local_add(&pairs, own_pairs);
  group_barrier();

  if (item_index() == 0) {
    IN_GLOBAL Finding* finding = finding_of(header + header_offset, number);
    if (first == 0 && trial == CELL_TRIAL) finding->ruler = ruler;
    const u32 most_pairs = trial == CELL_TRIAL ? most_cell_pairs : most_bucket_pairs;
    if (is_hopeless != 0 || overflows(finding->pairs + trial, pairs, most_pairs) ||
        overflows(&finding->unequal_pairs, unequal_pairs, most_unequal_pairs))
      global_max(finding->has_failed + trial, 1);
  }
  end_with_early_return();
}

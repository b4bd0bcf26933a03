// A radix sort for CPUs. In each pass every work-item counts the digits of one long run, one
// work-item turns the counts into places, and each run is dealt out from its places. `table` has a
// row of DIGITS for each run. There are no barriers.
#include "lockstep/radix_digits.inc"
#include "lockstep/runs.inc"

GROUP_KERNEL void count_run_digits(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL ACC* table,
                                   u64 table_offset, u64 n, u64 length, u32 pass, u64 first_group) {
  const Run run = own_run(first_group, length, n);
  if (run.begin == n) return;
  u32 counts[DIGITS];
  for (u32 digit = 0; digit < DIGITS; ++digit) counts[digit] = 0;
  for (u64 at = run.begin; at < run.end; ++at)
    ++counts[digit_of(TO_WORD(from[from_offset + at]), pass)];
  for (u32 digit = 0; digit < DIGITS; ++digit)
    table[table_offset + run.number * DIGITS + digit] = counts[digit];
}

GROUP_KERNEL void place_run_digits(IN_GLOBAL ACC* table, u64 table_offset, u64 runs,
                                   u64 first_group) {
  if (item_index() > 0) return;
  table += table_offset;
  ACC place = 0;
  for (u32 digit = 0; digit < DIGITS; ++digit) {
    for (u64 run = 0; run < runs; ++run) {
      const ACC count = table[run * DIGITS + digit];
      table[run * DIGITS + digit] = place;
      place += count;
    }
  }
}

GROUP_KERNEL void deal_run(IN_GLOBAL const K* from, u64 from_offset, IN_GLOBAL K* to, u64 to_offset,
                           IN_GLOBAL const V* values_from, u64 values_from_offset,
                           IN_GLOBAL V* values_to, u64 values_to_offset, IN_GLOBAL const ACC* table,
                           u64 table_offset, u64 n, u64 length, u32 pass, u64 first_group) {
  const Run run = own_run(first_group, length, n);
  if (run.begin == n) return;
  ACC places[DIGITS];
  for (u32 digit = 0; digit < DIGITS; ++digit)
    places[digit] = table[table_offset + run.number * DIGITS + digit];
  for (u64 at = run.begin; at < run.end; ++at) {
    const K key = from[from_offset + at];
    const ACC place = places[digit_of(TO_WORD(key), pass)]++;
    to[to_offset + place] = key;
    if (HAS_VALUES) values_to[values_to_offset + place] = values_from[values_from_offset + at];
  }
}

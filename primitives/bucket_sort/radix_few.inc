// Sorts a few thousand keys in one launch. A key's place is the number of keys that go before it,
// so each group compares FEW_PER_GROUP keys with all the others, and waits for none.
//
// Barriers: one orders the zeros before the sums, and one the sums before their reads.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/radix_digits.inc"

GROUP_KERNEL void place_few(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* out, u64 out_offset,
                            IN_GLOBAL const V* values_in, u64 values_in_offset,
                            IN_GLOBAL V* values_out, u64 values_out_offset, u32 n, u32 first_pass,
                            u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u32 places[FEW_PER_GROUP];
  in += in_offset;
  const WORD compared = ~(WORD)0 << 8 * first_pass;
  const u32 first = (u32)(first_group + group_index()) * FEW_PER_GROUP;
  WORD words[FEW_PER_GROUP];
  u32 before[FEW_PER_GROUP];
  LOCKSTEP_UNROLL
  for (u32 own = 0; own < FEW_PER_GROUP; ++own) {
    words[own] = TO_WORD(in[min(first + own, n - 1)]) & compared;
    before[own] = 0;
  }
  for (u32 own = item_index(); own < FEW_PER_GROUP; own += WG) places[own] = 0;
#pragma unroll 4
  for (u32 at = item_index(); at < n; at += WG) {
    const WORD other = TO_WORD(in[at]) & compared;
    LOCKSTEP_UNROLL
    for (u32 own = 0; own < FEW_PER_GROUP; ++own)
      before[own] += other < words[own] || (other == words[own] && at < first + own) ? 1 : 0;
  }
  group_barrier();
  UNROLL_IF_CHEAP
  for (u32 own = 0; own < FEW_PER_GROUP; ++own) {
    const u32 total = (u32)wave_reduce(before[own], &scratch);
    if (lane_index() == 0) local_add(places + own, total);
  }
  group_barrier();
  for (u32 own = item_index(); own < FEW_PER_GROUP && first + own < n; own += WG) {
    out[out_offset + places[own]] = in[first + own];
    if (HAS_VALUES)
      values_out[values_out_offset + places[own]] = values_in[values_in_offset + first + own];
  }
}

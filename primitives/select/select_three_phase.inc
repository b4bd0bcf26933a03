// Selects in two launches around a scan: the matches of each tile are counted, and then stored from
// their scanned count on. No group waits for another. The barriers are those of select_tile.inc.
#include "lockstep/select_tile.inc"

GROUP_KERNEL void count_tiles(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL const u8* flags,
                              u64 flags_offset, IN_GLOBAL ACC* totals, u64 totals_offset, u64 n,
                              T threshold, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  const Rule rule = {threshold, in + in_offset, flags + flags_offset};
  const u64 tile = first_group + group_index();
  Held own;
  load_candidates(rule, tile, n, &own);
  ACC total = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) total += is_match(rule, &own, held) ? 1 : 0;
  total = group_reduce(total, &scratch);
  if (item_index() == 0) totals[totals_offset + tile] = total;
}

GROUP_KERNEL void select_tiles(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL const u8* flags,
                               u64 flags_offset, IN_GLOBAL T* out, u64 out_offset,
                               IN_GLOBAL const V* values_in, u64 values_in_offset,
                               IN_GLOBAL V* values_out, u64 values_out_offset, IN_GLOBAL u64* count,
                               u64 count_offset, IN_GLOBAL const ACC* carries, u64 carries_offset,
                               u64 n, u64 capacity, T threshold, u64 first_group) {
  GROUP_LOCAL SelectScratch scratch;
  const Rule rule = {threshold, in + in_offset, flags + flags_offset};
  const u64 tile = first_group + group_index();
  Held own;
  load_candidates(rule, tile, n, &own);
  load_values(values_in + values_in_offset, tile, n, &own);
  const GroupScan scan = scan_matches(rule, &own, &scratch.tile);
  spread_runs(scan.before, &scratch.tile);
  const ACC carry = carries[carries_offset + tile];
  if (item_index() == 0 && (tile + 1) * TILE >= n) count[count_offset] = carry + scan.total;
  const Outputs outputs = {out + out_offset, values_out + values_out_offset, capacity};
  store_matches(rule, &own, carry, (u32)scan.total, outputs, &scratch);
}

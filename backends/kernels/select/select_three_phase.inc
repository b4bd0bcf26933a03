// Selects in two launches around a scan: the matches of each tile are counted, and then stored from
// their scanned count on. No group waits for another. The barriers are those of select_tile.inc.
#include "lockstep/select_tile.inc"

GROUP_KERNEL void count_tiles(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* totals,
                              u64 totals_offset, u64 n, T threshold, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  const u64 tile = first_group + group_index();
  T items[ITEMS];
  load_items(in + in_offset + tile * TILE, items_in_tile(tile, n), threshold, items);
  ACC total = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) total += MATCHES(items[held]) ? 1 : 0;
  total = group_reduce(total, &scratch);
  if (item_index() == 0) totals[totals_offset + tile] = total;
}

GROUP_KERNEL void select_tiles(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL T* out,
                               u64 out_offset, IN_GLOBAL u64* count, u64 count_offset,
                               IN_GLOBAL const ACC* carries, u64 carries_offset, u64 n,
                               u64 capacity, T threshold, u64 first_group) {
  GROUP_LOCAL SelectScratch scratch;
  const u64 tile = first_group + group_index();
  T items[ITEMS];
  load_items(in + in_offset + tile * TILE, items_in_tile(tile, n), threshold, items);
  const GroupScan scan = scan_matches(items, threshold, &scratch.tile);
  spread_runs(scan.before, &scratch.tile);
  const ACC carry = carries[carries_offset + tile];
  if (item_index() == 0 && (tile + 1) * TILE >= n) count[count_offset] = carry + scan.total;
  store_matches(items, threshold, carry, (u32)scan.total, out + out_offset, capacity, &scratch);
}

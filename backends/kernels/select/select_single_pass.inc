// Selects with one read of each item. It is the single-pass scan, prefetch included, on the number
// of matches. The barriers are those of select_tile.inc and look_back.inc.
#include "lockstep/select_tile.inc"

#define REREAD(item) (MATCHES(item) ? 1 : 0)
#define REREAD_PARAMETER T threshold,
#define REREAD_ARGUMENT threshold,
#include "lockstep/look_back.inc"

// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void select_single_pass(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL T* out,
                                     u64 out_offset, IN_GLOBAL u64* count, u64 count_offset,
                                     IN_GLOBAL u64* words, u64 words_offset, u64 n, u64 capacity,
                                     T threshold, u32 prefetch_tiles, u32 stall_period,
                                     u64 first_group) {
  GROUP_LOCAL SelectScratch scratch;
  GROUP_LOCAL WindowScratch window;
  in += in_offset;
  const Status status = {words + words_offset, 0};
  const u64 tile = first_group + group_index();
  T items[ITEMS];
  load_items(in + tile * TILE, items_in_tile(tile, n), threshold, items);
  prefetch_tile(in, tile, prefetch_tiles, n);

  const GroupScan scan = scan_matches(items, threshold, &scratch.tile);
  await_previous_launch();
  const bool publishes = item_index() == 0 && (stall_period == 0 || (u32)tile % stall_period != 0);
  if (publishes) publish(status, tile, STATE_TOTAL, scan.total);
  spread_runs(scan.before, &scratch.tile);
  const ACC carry = look_back(in, threshold, 0, status, tile, 0, &window, &scratch.tile.group);
  if (publishes) publish(status, tile, STATE_PREFIX, carry + scan.total);

  if (item_index() == 0 && (tile + 1) * TILE >= n) count[count_offset] = carry + scan.total;
  store_matches(items, threshold, carry, (u32)scan.total, out + out_offset, capacity, &scratch);
}

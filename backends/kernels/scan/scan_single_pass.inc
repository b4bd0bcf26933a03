// Scans with one read and one write of each item. A group loads its tile, publishes the total,
// looks back for its carry, publishes its prefix and writes. While it looks back it has no loads in
// flight, so it first prefetches a tile further on: memory stays busy, and every group's loads hit
// the cache and finish on time. `out` must not be `in`, which a look-back may have to read again.
//
// The barriers are those of tile_scan.inc and look_back.inc.
#include "lockstep/look_back.inc"
#include "lockstep/tile_scan.inc"

// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void scan_single_pass(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                   u64 out_offset, u64 n, u64 first_tile, IN_GLOBAL u64* status,
                                   u64 status_offset, ACC init, u32 exclusive, ACC first_exclusive,
                                   u32 prefetch_tiles, u32 stall_period) {
  GROUP_LOCAL TileScratch scratch;
  GROUP_LOCAL WindowScratch window;
  in += in_offset;
  status += status_offset;
  const u64 tile = first_tile + group_index();
  const u32 count = items_in_tile(tile, n);
  ACC items[ITEMS];
  load_tile(in + tile * TILE, count, items);
  prefetch_tile(in, tile, prefetch_tiles, n);

  const GroupScan scan = scan_runs(items, &scratch);
  await_previous_launch();
  const bool publishes = item_index() == 0 && (stall_period == 0 || (u32)tile % stall_period != 0);
  if (publishes) publish(status, tile, STATE_TOTAL, scan.total);
  spread_runs(scan.before, &scratch);
  const ACC carry = look_back(in, status, tile, init, &window, &scratch.group);
  if (publishes) publish(status, tile, STATE_PREFIX, OP(carry, scan.total));

  finish_tile(items, carry, exclusive != 0, &scratch);
  if (exclusive != 0 && tile == 0 && item_index() == 0) items[0] = first_exclusive;
  store_tile(out + out_offset + tile * TILE, count, items);
}

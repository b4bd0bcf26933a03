// Scans in three launches: the total of each tile, an exclusive scan of those totals by one group,
// then each tile again from its carry. No group waits for another, the order is fixed, and a group
// reads its tile before it writes it, so `out` may be `in`. Where one step of the second launch
// would take all the totals, each group of the third adds up those before it instead.
//
// Barriers: those of tile_scan.inc and group_reduce, and in scan_totals one that frees the scratch
// for the next step.
#include "lockstep/tile_scan.inc"

GROUP_KERNEL void total_tiles(IN_GLOBAL const T* in, u64 in_offset, u64 n, u64 first_tile,
                              IN_GLOBAL ACC* totals, u64 totals_offset) {
  GROUP_LOCAL TileScratch scratch;
  allow_next_launch();
  const u64 tile = first_tile + group_index();
  ACC items[ITEMS];
  load_tile(in + in_offset + tile * TILE, items_in_tile(tile, n), items);
  const GroupScan scan = scan_runs(items, &scratch);
  if (item_index() == 0) totals[totals_offset + tile] = scan.total;
}

GROUP_KERNEL void scan_totals(IN_GLOBAL ACC* totals, u64 totals_offset, u64 count, ACC init) {
  GROUP_LOCAL GroupScratch scratch;
  allow_next_launch();
  await_previous_launch();
  totals += totals_offset;
  ACC carry = init;
  for (u64 step = 0; step < count; step += WG * TOTALS_PER_ITEM) {
    const u64 first = step + item_index() * TOTALS_PER_ITEM;
    ACC held[TOTALS_PER_ITEM];
    ACC run = IDENTITY;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < TOTALS_PER_ITEM; ++i) {
      held[i] = first + i < count ? totals[first + i] : IDENTITY;
      run = OP(run, held[i]);
    }
    const GroupScan scan = group_scan(run, &scratch);
    ACC before = OP(carry, scan.before);
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < TOTALS_PER_ITEM; ++i) {
      if (first + i < count) totals[first + i] = before;
      before = OP(before, held[i]);
    }
    carry = OP(carry, scan.total);
    group_barrier();
  }
}

// The total of the first `count` totals, which are at most one step's.
LOCKSTEP_FUNCTION ACC fold_totals(IN_GLOBAL const ACC* totals, u32 count,
                                  IN_LOCAL GroupScratch* scratch) {
  ACC run = IDENTITY;
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < TOTALS_PER_ITEM; ++i) {
    const u32 at = item_index() * TOTALS_PER_ITEM + i;
    run = OP(run, at < count ? totals[at] : IDENTITY);
  }
  return group_reduce(run, scratch);
}

// Unless it `folds`, `totals` has each tile's carry. Tile 0 starts from `init`, so an array of one
// tile needs only this launch.
LOCKSTEP_FUNCTION void scan_own_tile(IN_GLOBAL const T* in, IN_GLOBAL ACC* out, u64 n, u64 tile,
                                     IN_GLOBAL const ACC* totals, bool folds, ACC init,
                                     u32 exclusive, ACC first_exclusive,
                                     IN_LOCAL TileScratch* scratch) {
  const u32 count = items_in_tile(tile, n);
  ACC items[ITEMS];
  load_tile(in + tile * TILE, count, items);
  spread_runs(scan_runs(items, scratch).before, scratch);
  await_previous_launch();
  const ACC carry = folds       ? OP(init, fold_totals(totals, (u32)tile, &scratch->group))
                    : tile == 0 ? init
                                : totals[tile];
  finish_tile(items, carry, exclusive != 0, scratch);
  if (exclusive != 0 && tile == 0 && item_index() == 0) items[0] = first_exclusive;
  store_tile(out + tile * TILE, count, items);
}

GROUP_KERNEL void scan_tiles(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                             u64 out_offset, u64 n, u64 first_tile, IN_GLOBAL const ACC* totals,
                             u64 totals_offset, ACC init, u32 exclusive, ACC first_exclusive) {
  GROUP_LOCAL TileScratch scratch;
  scan_own_tile(in + in_offset, out + out_offset, n, first_tile + group_index(),
                totals + totals_offset, false, init, exclusive, first_exclusive, &scratch);
}

GROUP_KERNEL void scan_few_tiles(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                 u64 out_offset, u64 n, u64 first_tile, IN_GLOBAL const ACC* totals,
                                 u64 totals_offset, ACC init, u32 exclusive, ACC first_exclusive) {
  GROUP_LOCAL TileScratch scratch;
  scan_own_tile(in + in_offset, out + out_offset, n, first_tile + group_index(),
                totals + totals_offset, true, init, exclusive, first_exclusive, &scratch);
}

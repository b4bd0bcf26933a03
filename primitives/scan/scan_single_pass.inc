// Scans with one read and one write of each item. A group loads its tile, publishes the total,
// looks back for its carry, publishes its prefix and writes. While it looks back it has no loads in
// flight, so it first prefetches a tile further on: memory stays busy, and every group's loads hit
// the cache and finish on time.
//
// The tiles start `head` places before the first item, where the output is aligned. `n` counts
// those.
//
// In place, a tile that another group has claimed is written later: by a second launch, or with
// FEW_TILES by the last group to finish. The status table and its counts are then followed by a
// list of each such tile with its carry.
//
// Barriers: those of tile_scan.inc, look_back.inc and last_group.inc. In place, one more orders the
// write of `is_claimed` before its reads, in write_claimed one frees the scratch for the next tile,
// and one orders the reads of the list before it is emptied.
#include "lockstep/look_back.inc"
#include "lockstep/tile_scan.inc"

LOCKSTEP_FUNCTION void store_results(IN_GLOBAL ACC* out, u64 tile, u32 head, u64 n,
                                     ACC items[ITEMS], u32 exclusive, ACC first_exclusive) {
  if (exclusive != 0 && tile == 0) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < VECTOR; ++held) {
      if (item_index() * VECTOR + held == head) items[held] = first_exclusive;
    }
  }
  store_part(out + tile * TILE, tile == 0 ? head : 0, items_in_tile(tile, n), items);
}

#if IN_PLACE
// A group takes every `step`-th of the claimed tiles.
LOCKSTEP_FUNCTION void write_claimed(IN_GLOBAL const T* in, IN_GLOBAL ACC* out,
                                     IN_GLOBAL const u64* after_status, u64 first, u64 step, u64 n,
                                     u32 head, u32 exclusive, ACC first_exclusive,
                                     IN_LOCAL TileScratch* scratch) {
  IN_GLOBAL const u64* claimed = after_status + COUNT_WORDS;
  const u64 count = after_status[TILES_LEFT];
  for (u64 entry = first; entry < count; entry += step) {
    const u64 tile = claimed[2 * entry];
    ACC items[ITEMS];
    load_part(in + tile * TILE, tile == 0 ? head : 0, TILE, items);
    spread_runs(scan_runs(items, scratch).before, scratch);
    finish_tile(items, ACC_FROM_BITS(claimed[2 * entry + 1]), exclusive != 0, scratch);
    store_results(out, tile, head, n, items, exclusive, first_exclusive);
    group_barrier();
  }
}
#endif

// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void scan_single_pass(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                   u64 out_offset, IN_GLOBAL u64* status, u64 status_offset, u64 n,
                                   u32 head, ACC init, u32 exclusive, ACC first_exclusive,
                                   u32 prefetch_tiles, u32 stall_period, u64 first_tile) {
  GROUP_LOCAL TileScratch scratch;
  GROUP_LOCAL WindowScratch window;
  if (FEW_TILES) begin_few_tiles(status + status_offset, tiles_in(n));
  if (IN_PLACE) allow_next_launch();
  in += (i64)in_offset - head;
  status += status_offset;
  const u64 tile = first_tile + group_index();
  ACC items[ITEMS];
  load_part(in + tile * TILE, tile == 0 ? head : 0, items_in_tile(tile, n), items);
  prefetch_tile(in, tile, prefetch_tiles, n);

  const GroupScan scan = scan_runs(items, &scratch);
  await_previous_launch();
  const bool publishes = item_index() == 0 && (stall_period == 0 || (u32)tile % stall_period != 0);
  u64 claims = publishes ? publish(status, tile, STATE_TOTAL, scan.total) : CLAIM;
  spread_runs(scan.before, &scratch);
  const ACC carry = look_back(in, head, status, tile, init, &window, &scratch.group);
  if (publishes) {
    const u64 later_claims = publish(status, tile, STATE_PREFIX, OP(carry, scan.total));
    // A value of one word is never seen half replaced, so no later claim leads to a reread.
    if (STATUS_WORDS > 1) claims |= later_claims;
  }

  if (!IN_PLACE) leave_table(status, tiles_in(n), &window);

  finish_tile(items, carry, exclusive != 0, &scratch);
#if IN_PLACE
  GROUP_LOCAL u32 is_claimed;
  IN_GLOBAL u64* after_status = status + tiles_in(n) * STATUS_WORDS;
  if (item_index() == 0) {
    // No group looks back at the last tile, and a lone tile's status was never cleared.
    is_claimed = claims >= CLAIM && (tile + 1) * TILE < n ? 1 : 0;
    if (is_claimed != 0) {
      const u64 entry = COUNT_WORDS + 2 * global_add64(after_status + TILES_LEFT, 1);
      after_status[entry] = tile;
      after_status[entry + 1] = ACC_TO_BITS(carry);
    }
  }
  global_barrier();
  leave_table(status, tiles_in(n), &window);
  if (is_claimed == 0)
#endif
    store_results(out + ((i64)out_offset - head), tile, head, n, items, exclusive, first_exclusive);
#if FEW_TILES
  if (!is_last_to_leave(tiles_in(n), &window)) return;
#if IN_PLACE
  write_claimed(in, out + ((i64)out_offset - head), after_status, 0, 1, n, head, exclusive,
                first_exclusive, &scratch);
  global_barrier();
#endif
  empty_table(status, tiles_in(n), IN_PLACE ? 2 * tiles_in(n) : 0);
  end_with_early_return();
#endif
}

#if IN_PLACE
GROUP_KERNEL void finish_claimed(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                 u64 out_offset, IN_GLOBAL const u64* status, u64 status_offset,
                                 u64 n, u32 head, u32 exclusive, ACC first_exclusive,
                                 u64 first_group) {
  GROUP_LOCAL TileScratch scratch;
  await_previous_launch();
  write_claimed(in + ((i64)in_offset - head), out + ((i64)out_offset - head),
                status + status_offset + tiles_in(n) * STATUS_WORDS, group_index(), group_count(),
                n, head, exclusive, first_exclusive, &scratch);
}
#endif

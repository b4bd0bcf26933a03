// Scans with one read and one write of each item. A group loads its tile, publishes the total,
// looks back for its carry, publishes its prefix and writes. While it looks back it has no loads in
// flight, so it first prefetches a tile further on: memory stays busy, and every group's loads hit
// the cache and finish on time.
//
// The tiles start `head` places before the first item, where the output is aligned. `n` counts
// those.
//
// In place, `claimed` lists each claimed tile with its carry. The word after the status table is a
// tally: its low half counts those, and in a lasting table its high half the finished groups.
//
// Barriers: those of tile_scan.inc and look_back.inc. In place, one more orders the write of
// `is_claimed` before its reads, and in write_claimed one frees the scratch for the next tile. With
// the fences, two order every group's reads of claimed tiles before the last group's writes.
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
LOCKSTEP_FUNCTION u64 tally_at(u64 n) { return tiles_in(n) * STATUS_WORDS; }

// A group takes every `step`-th of the `count` claimed tiles.
LOCKSTEP_FUNCTION void write_claimed(IN_GLOBAL const T* in, IN_GLOBAL ACC* out,
                                     IN_GLOBAL const u64* claimed, u64 count, u64 first, u64 step,
                                     u64 n, u32 head, u32 exclusive, ACC first_exclusive,
                                     IN_LOCAL TileScratch* scratch) {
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

// A lasting table takes turns with another, whose `stale_words` this launch empties. The last group
// to finish then writes the claimed tiles. Only a group with a part in a claim pays for a fence,
// which is why this is not last_group.inc.
//
// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void scan_single_pass(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                   u64 out_offset, IN_GLOBAL u64* words, u64 words_offset,
                                   IN_GLOBAL u64* claimed, u64 claimed_offset, IN_GLOBAL u64* stale,
                                   u64 stale_offset, u64 n, u32 head, ACC init, u32 exclusive,
                                   ACC first_exclusive, u32 epoch, u32 prefetch_tiles,
                                   u32 stall_period, u32 table_lasts, u32 stale_words,
                                   u64 first_tile) {
  GROUP_LOCAL TileScratch scratch;
  GROUP_LOCAL WindowScratch window;
  if (IN_PLACE) allow_next_launch();
  in += (i64)in_offset - head;
  const Status status = {words + words_offset, epoch};
  const u64 tile = first_tile + group_index();
  ACC items[ITEMS];
  load_part(in + tile * TILE, tile == 0 ? head : 0, items_in_tile(tile, n), items);
  prefetch_tile(in, tile, prefetch_tiles, n);

  const GroupScan scan = scan_runs(items, &scratch);
  await_previous_launch();
  const bool publishes = item_index() == 0 && (stall_period == 0 || (u32)tile % stall_period != 0);
  u64 claims = publishes ? publish(status, tile, STATE_TOTAL, scan.total) : CLAIM;
  spread_runs(scan.before, &scratch);
  const Carry carry = look_back(in, head, status, tile, init, &window, &scratch.group);
  if (publishes) {
    const u64 later_claims = publish(status, tile, STATE_PREFIX, OP(carry.value, scan.total));
    // A value of one word is never seen half replaced, so no later claim leads to a reread.
    if (STATUS_WORDS > 1) claims |= later_claims;
  }

  finish_tile(items, carry.value, exclusive != 0, &scratch);
#if IN_PLACE
  GROUP_LOCAL u32 is_claimed;
  if (TABLE_MAY_LAST) global_barrier();
  if (item_index() == 0) {
    // No group looks back at the last tile, and a lone tile's status was never cleared.
    is_claimed = claims >= CLAIM && (tile + 1) * TILE < n ? 1 : 0;
    if (is_claimed != 0) {
      const u64 entry = claimed_offset + 2 * (u64)(u32)global_add64(status.words + tally_at(n), 1);
      claimed[entry] = tile;
      claimed[entry + 1] = ACC_TO_BITS(carry.value);
    }
    if (TABLE_MAY_LAST && (is_claimed != 0 || carry.has_reread)) device_fence();
  }
  group_barrier();
  if (is_claimed == 0)
#endif
    store_results(out + ((i64)out_offset - head), tile, head, n, items, exclusive, first_exclusive);
#if TABLE_MAY_LAST
  if (table_lasts == 0) return;
  for (u64 word = tile * WG + item_index(); word < stale_words; word += tiles_in(n) * WG)
    stale[stale_offset + word] = STATE_EMPTY;
  // The window is free by now.
  IN_LOCAL u32* tiles_left = window.stops;
  if (item_index() == 0) {
    const u64 tally = global_add64(status.words + tally_at(n), (u64)1 << 32);
    *tiles_left = (tally >> 32) + 1 == tiles_in(n) ? (u32)tally : 0;
    if (*tiles_left != 0) device_fence();
  }
  global_barrier();
  if (*tiles_left == 0) return;
  write_claimed(in, out + ((i64)out_offset - head), claimed + claimed_offset, *tiles_left, 0, 1, n,
                head, exclusive, first_exclusive, &scratch);
  end_with_early_return();
#endif
}

#if IN_PLACE
GROUP_KERNEL void finish_claimed(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                 u64 out_offset, IN_GLOBAL const u64* words, u64 words_offset,
                                 IN_GLOBAL const u64* claimed, u64 claimed_offset, u64 n, u32 head,
                                 u32 exclusive, ACC first_exclusive, u64 first_group) {
  GROUP_LOCAL TileScratch scratch;
  await_previous_launch();
  write_claimed(in + ((i64)in_offset - head), out + ((i64)out_offset - head),
                claimed + claimed_offset, words[words_offset + tally_at(n)], group_index(),
                group_count(), n, head, exclusive, first_exclusive, &scratch);
}
#endif

// The single-pass select, in place. A tile's matches land on earlier tiles, so a status word also
// says that its tile has been read, and a group stores only once every earlier tile has said so. A
// silent tile cannot be counted from the input, which may be changing. A group that meets one
// therefore leaves its matches in `spare` for a second launch to move, and so depends on no other's
// progress. With FEW_TILES, the last group to finish does that launch's work.
//
// `records` has each tile's total, above a bit that is set if it was put off. The table's count of
// tiles left is 1 if any was.
//
// Barriers: with the fences, one orders a group's loads before its total is published, and two what
// its watchers saw before its stores. One more orders the last group's read of that count before
// it is emptied. The rest are those of select_tile.inc, look_back.inc and last_group.inc.
#include "lockstep/look_back.inc"
#include "lockstep/select_tile.inc"

// The matches before the tile, if its `stop` is AT_PREFIX.
LOCKSTEP_FUNCTION Span await_readers(IN_GLOBAL u64* status, u64 tile,
                                     IN_LOCAL WindowScratch* window,
                                     IN_LOCAL GroupScratch* scratch) {
  ACC carry = 0;
  for (u64 end = tile;; end -= WINDOW) {
    Span span = watch_window(status, end, 0, PATIENCE, window, scratch);
    span.value = carry += span.value;
    if (span.stop != NO_STOP) return span;
  }
}

// Moves the matches that tiles [first, end) put off, and gives `place` plus all of their totals.
LOCKSTEP_FUNCTION ACC move_tiles(IN_GLOBAL const T* spare, IN_GLOBAL const V* spare_values,
                                 IN_GLOBAL const u32* records, u64 first, u64 end, ACC place,
                                 Outputs to) {
  for (u64 tile = first; tile < end; ++tile) {
    const u32 moved = records[tile] % 2 * (records[tile] / 2);
    for (u32 at = item_index(); at < moved && place + at < to.capacity; at += WG) {
      to.items[place + at] = spare[tile * TILE + at];
      if (HAS_VALUES) to.values[place + at] = spare_values[tile * TILE + at];
    }
    place += records[tile] / 2;
  }
  return place;
}

// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void select_in_place(IN_GLOBAL T* items, u64 items_offset, IN_GLOBAL const u8* flags,
                                  u64 flags_offset, IN_GLOBAL V* values, u64 values_offset,
                                  IN_GLOBAL T* spare, u64 spare_offset, IN_GLOBAL V* spare_values,
                                  u64 spare_values_offset, IN_GLOBAL u64* count, u64 count_offset,
                                  IN_GLOBAL u64* status, u64 status_offset, IN_GLOBAL u32* records,
                                  u64 records_offset, u64 n, u64 capacity, T threshold,
                                  u32 prefetch_tiles, u32 stall_period, u64 first_group) {
  GROUP_LOCAL SelectScratch scratch;
  GROUP_LOCAL WindowScratch window;
  if (FEW_TILES) begin_few_tiles(status + status_offset, tiles_in(n));
  allow_next_launch();
  const Rule rule = {threshold, items + items_offset, flags + flags_offset};
  status += status_offset;
  const u64 tile = first_group + group_index();
  Held own;
  load_candidates(rule, tile, n, &own);
  load_values(values + values_offset, tile, n, &own);

  const GroupScan scan = scan_matches(rule, &own, &scratch.tile);
  await_previous_launch();
  global_barrier();
  const bool publishes = item_index() == 0 && (stall_period == 0 || (u32)tile % stall_period != 0);
  if (publishes) {
    device_fence();
    publish(status, tile, STATE_TOTAL, scan.total);
  }
  prefetch_tile(rule.items, tile, prefetch_tiles, n);
  spread_runs(scan.before, &scratch.tile);
  const Span before = await_readers(status, tile, &window, &scratch.tile.group);
  const bool is_put_off = before.stop != AT_PREFIX;
  global_barrier();
  if (item_index() == 0) {
    device_fence();
    if (publishes && !is_put_off) publish(status, tile, STATE_PREFIX, before.value + scan.total);
    if (is_put_off) store_word(status + tiles_in(n) * STATUS_WORDS + TILES_LEFT, 1);
    if (!is_put_off && tile + 1 == tiles_in(n)) count[count_offset] = before.value + scan.total;
    records[records_offset + tile] = 2 * (u32)scan.total + (is_put_off ? 1 : 0);
  }
  global_barrier();
  const Outputs outputs = {is_put_off ? spare + spare_offset : items + items_offset,
                           is_put_off ? spare_values + spare_values_offset : values + values_offset,
                           is_put_off ? n : capacity};
  store_matches(rule, &own, is_put_off ? (ACC)(tile * TILE) : before.value, (u32)scan.total,
                outputs, &scratch);
#if FEW_TILES
  global_barrier();
  leave_table(status, tiles_in(n), &window);
  if (!is_last_to_leave(tiles_in(n), &window)) return;
  const bool has_put_off = load_word(status + tiles_in(n) * STATUS_WORDS + TILES_LEFT) != 0;
  global_barrier();
  empty_table(status, tiles_in(n), 0);
  if (!has_put_off) return;
  const Outputs in_place = {items + items_offset, values + values_offset, capacity};
  const ACC total = move_tiles(spare + spare_offset, spare_values + spare_values_offset,
                               records + records_offset, 0, tiles_in(n), 0, in_place);
  if (item_index() == 0) count[count_offset] = total;
  end_with_early_return();
#endif
}

// Each group takes one stretch of the tiles.
GROUP_KERNEL void move_put_off(IN_GLOBAL T* items, u64 items_offset, IN_GLOBAL V* values,
                               u64 values_offset, IN_GLOBAL const T* spare, u64 spare_offset,
                               IN_GLOBAL const V* spare_values, u64 spare_values_offset,
                               IN_GLOBAL u64* count, u64 count_offset, IN_GLOBAL const u64* status,
                               u64 status_offset, IN_GLOBAL const u32* records, u64 records_offset,
                               u64 n, u64 capacity, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  await_previous_launch();
  const u64 tiles = tiles_in(n);
  if (status[status_offset + tiles * STATUS_WORDS + TILES_LEFT] == 0) return;
  records += records_offset;
  const u64 first = tiles * group_index() / group_count();
  ACC place = 0;
  for (u64 tile = item_index(); tile < first; tile += WG) place += records[tile] / 2;
  place = group_reduce(place, &scratch);
  const Outputs outputs = {items + items_offset, values + values_offset, capacity};
  const u64 end = tiles * (group_index() + 1) / group_count();
  place = move_tiles(spare + spare_offset, spare_values + spare_values_offset, records, first, end,
                     place, outputs);
  if (item_index() == 0 && end == tiles) count[count_offset] = place;
  end_with_early_return();
}

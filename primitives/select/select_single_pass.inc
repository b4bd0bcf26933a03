// Selects with one read of each item. It is the single-pass scan, prefetch included, on the number
// of matches. The barriers are those of select_tile.inc and look_back.inc.
#include "lockstep/select_tile.inc"

#define REREAD(item) (keeps_at(rule, &(item)) ? 1 : 0)
#define REREAD_PARAMETER Rule rule,
#define REREAD_ARGUMENT rule,
#include "lockstep/look_back.inc"

// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void select_single_pass(IN_GLOBAL const T* in, u64 in_offset,
                                     IN_GLOBAL const u8* flags, u64 flags_offset, IN_GLOBAL T* out,
                                     u64 out_offset, IN_GLOBAL const V* values_in,
                                     u64 values_in_offset, IN_GLOBAL V* values_out,
                                     u64 values_out_offset, IN_GLOBAL u64* count, u64 count_offset,
                                     IN_GLOBAL u64* status, u64 status_offset, u64 n, u64 capacity,
                                     T threshold, u32 prefetch_tiles, u32 stall_period,
                                     u64 first_group) {
  GROUP_LOCAL SelectScratch scratch;
  GROUP_LOCAL WindowScratch window;
  if (FEW_TILES) begin_few_tiles(status + status_offset, tiles_in(n));
  const Rule rule = {threshold, in + in_offset, flags + flags_offset};
  status += status_offset;
  const u64 tile = first_group + group_index();
  Held own;
  load_candidates(rule, tile, n, &own);
  load_values(values_in + values_in_offset, tile, n, &own);
  prefetch_tile(rule.items, tile, prefetch_tiles, n);

  const GroupScan scan = scan_matches(rule, &own, &scratch.tile);
  await_previous_launch();
  const bool publishes = item_index() == 0 && (stall_period == 0 || (u32)tile % stall_period != 0);
  if (publishes) publish(status, tile, STATE_TOTAL, scan.total);
  spread_runs(scan.before, &scratch.tile);
  const ACC carry = look_back(rule.items, rule, 0, status, tile, 0, &window, &scratch.tile.group);
  if (publishes) publish(status, tile, STATE_PREFIX, carry + scan.total);
  leave_table(status, tiles_in(n), &window);

  if (item_index() == 0 && (tile + 1) * TILE >= n) count[count_offset] = carry + scan.total;
  const Outputs outputs = {out + out_offset, values_out + values_out_offset, capacity};
  store_matches(rule, &own, carry, (u32)scan.total, outputs, &scratch);
  if (is_last_to_leave(tiles_in(n), &window)) empty_table(status, tiles_in(n), 0);
}

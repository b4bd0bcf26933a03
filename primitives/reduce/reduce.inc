// Group g folds tiles g, g + groups, ... into one total, and one group then folds those totals. The
// order depends on the shape alone, so float sums repeat bit for bit. OP must commute.
//
// Barriers: those of group_reduce and last_group.inc.
#include "lockstep/group.inc"
#include "lockstep/last_group.inc"
#include "lockstep/tile.inc"

LOCKSTEP_FUNCTION ACC fold_own_tiles(IN_GLOBAL const T* in, u64 n, IN_LOCAL GroupScratch* scratch) {
  ACC total = IDENTITY;
  for (u64 tile = group_index(); tile * TILE < n; tile += group_count()) {
    ACC items[ITEMS];
    load_tile(in + tile * TILE, items_in_tile(tile, n), items);
    ACC share = items[0];
    LOCKSTEP_UNROLL
    for (u32 held = 1; held < ITEMS; ++held) share = OP(share, items[held]);
    total = OP(total, share);
  }
  return group_reduce(total, scratch);
}

LOCKSTEP_FUNCTION ACC fold_totals(IN_GLOBAL const ACC* totals, u32 count,
                                  IN_LOCAL GroupScratch* scratch) {
  ACC total = IDENTITY;
#pragma unroll 4
  for (u32 i = item_index(); i < count; i += WG) total = OP(total, totals[i]);
  return group_reduce(total, scratch);
}

// A lone group writes the result itself, and needs no second launch. The start of several overlaps
// whatever launch came before, which keeps memory busy between calls.
GROUP_KERNEL void reduce_tiles(IN_GLOBAL const T* in, u64 in_offset, u64 n, IN_GLOBAL ACC* totals,
                               u64 totals_offset, IN_GLOBAL RESULT* out, u64 out_offset) {
  GROUP_LOCAL GroupScratch scratch;
  await_previous_launch();
  allow_next_launch();
  const ACC total = fold_own_tiles(in + in_offset, n, &scratch);
  if (item_index() == 0) {
    if (group_count() == 1) {
      out[out_offset] = TO_RESULT(total);
    } else {
      totals[totals_offset + group_index()] = total;
    }
  }
}

GROUP_KERNEL void reduce_totals(IN_GLOBAL const ACC* totals, u64 totals_offset, u32 count,
                                IN_GLOBAL RESULT* out, u64 out_offset, ACC empty_result) {
  GROUP_LOCAL GroupScratch scratch;
  allow_next_launch();
  await_previous_launch();
  const ACC total = fold_totals(totals + totals_offset, count, &scratch);
  if (item_index() == 0) out[out_offset] = TO_RESULT(count == 0 ? empty_result : total);
}

#if IS_SINGLE_PASS
// The last group to finish folds the totals.
GROUP_KERNEL void reduce_single_pass(IN_GLOBAL const T* in, u64 in_offset, u64 n,
                                     IN_GLOBAL ACC* totals, u64 totals_offset,
                                     IN_GLOBAL RESULT* out, u64 out_offset,
                                     IN_GLOBAL u32* finished) {
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u32 is_last;
  totals += totals_offset;
  ACC total = fold_own_tiles(in + in_offset, n, &scratch);
  if (item_index() == 0) totals[group_index()] = total;
  count_as_finished(finished, group_count(), &is_last);
  if (!was_last(&is_last)) return;
  total = fold_totals(totals, group_count(), &scratch);
  if (item_index() == 0) out[out_offset] = TO_RESULT(total);
  end_with_early_return();
}
#endif

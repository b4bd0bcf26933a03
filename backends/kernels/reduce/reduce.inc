// Reduces an array in two launches. In the first, group g folds tiles g, g + groups, ... into one
// total; in the second, one group folds those totals. The order depends on the shape alone, so
// float sums repeat bit for bit. OP must commute. The barriers are those of group_reduce.
#include "lockstep/group.inc"
#include "lockstep/tile.inc"

// A lone group writes the result itself, and needs no second launch.
GROUP_KERNEL void reduce_tiles(IN_GLOBAL const T* in, u64 in_offset, u64 n, IN_GLOBAL ACC* totals,
                               u64 totals_offset, IN_GLOBAL RESULT* out, u64 out_offset) {
  GROUP_LOCAL GroupScratch scratch;
  allow_next_launch();
  ACC total = IDENTITY;
  for (u64 tile = group_index(); tile * TILE < n; tile += group_count()) {
    ACC items[ITEMS];
    load_tile(in + in_offset + tile * TILE, items_in_tile(tile, n), items);
    ACC share = items[0];
    LOCKSTEP_UNROLL
    for (u32 held = 1; held < ITEMS; ++held) share = OP(share, items[held]);
    total = OP(total, share);
  }
  total = group_reduce(total, &scratch);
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
  await_previous_launch();
  ACC total = IDENTITY;
#pragma unroll 4
  for (u32 i = item_index(); i < count; i += WG) total = OP(total, totals[totals_offset + i]);
  total = group_reduce(total, &scratch);
  if (item_index() == 0) out[out_offset] = TO_RESULT(count == 0 ? empty_result : total);
}

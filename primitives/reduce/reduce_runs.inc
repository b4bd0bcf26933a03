// The last launch of a reduction by runs, in one work-item. There are no barriers.
#include "lockstep/runs.inc"

GROUP_KERNEL void fold_run_totals(IN_GLOBAL const ACC* totals, u64 totals_offset,
                                  IN_GLOBAL RESULT* out, u64 out_offset, u64 runs, ACC empty_result,
                                  u64 first_group) {
  if (item_index() > 0) return;
  ACC total = runs == 0 ? empty_result : IDENTITY;
  for (u64 run = 0; run < runs; ++run) total = OP(total, totals[totals_offset + run]);
  out[out_offset] = TO_RESULT(total);
}

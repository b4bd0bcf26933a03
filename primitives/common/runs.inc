// Algorithms for CPUs, where a work-item is a core's worth of work: each takes one long run of
// consecutive items, `length` of them, in blocks of ITEMS. The first launch finds each run's total,
// one work-item scans those, and the last launch goes over each run again from its carry. Totals
// are in a fixed order, so float sums repeat bit for bit. There are no barriers.
#pragma once

// Items [begin, end), which is empty for a work-item beyond the last run.
typedef struct Run {
  u64 number;
  u64 begin;
  u64 end;
} Run;

LOCKSTEP_FUNCTION Run own_run(u64 first_group, u64 length, u64 n) {
  Run run;
  run.number = (first_group + group_index()) * WG + item_index();
  run.begin = min(run.number * length, n);
  run.end = min(run.begin + length, n);
  return run;
}

// Where operands may change places, each of a block's items has a total of its own, which the
// compiler keeps in vectors.
GROUP_KERNEL void total_runs(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* totals,
                             u64 totals_offset, u64 n, u64 length, u64 first_group) {
  const Run run = own_run(first_group, length, n);
  in += in_offset;
  ACC lanes[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 lane = 0; lane < ITEMS; ++lane) lanes[lane] = IDENTITY;
  u64 at = run.begin;
  for (; at + ITEMS <= run.end; at += ITEMS) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      const u32 lane = OP_COMMUTES ? held : 0;
      lanes[lane] = OP(lanes[lane], TRANSFORM(in[at + held]));
    }
  }
  ACC total = lanes[0];
  LOCKSTEP_UNROLL
  for (u32 lane = 1; lane < ITEMS; ++lane) total = OP(total, lanes[lane]);
  for (; at < run.end; ++at) total = OP(total, TRANSFORM(in[at]));
  if (run.begin < n) totals[totals_offset + run.number] = total;
}

// An exclusive scan in place, which leaves the grand total after the last.
GROUP_KERNEL void scan_run_totals(IN_GLOBAL ACC* totals, u64 totals_offset, u64 runs, ACC init,
                                  u64 first_group) {
  if (item_index() > 0) return;
  totals += totals_offset;
  for (u64 run = 0; run < runs; ++run) {
    const ACC total = totals[run];
    totals[run] = init;
    init = OP(init, total);
  }
  totals[runs] = init;
}

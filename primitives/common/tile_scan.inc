// Scans one tile that is held in registers. Only each vector's total goes through local memory:
// there a work-item takes a run of ROWS consecutive totals, the group scans the runs, and each
// total is replaced by the total of everything before its vector. That is one group scan a tile,
// whatever ITEMS is, and no item changes hands.
//
// Barriers: the one in scan_runs orders the writes by row before the reads by run. The one in
// spread_runs orders the writes by run before the reads by row, and frees the group's scratch.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/tile.inc"

// One slot of padding in 32 keeps both rows and runs free of bank conflicts.
#define SLOT(vector) ((vector) + (vector) / 32)

typedef struct TileScratch {
  GroupScratch group;
  ACC vectors[SLOT(ROWS * WG)];
} TileScratch;

LOCKSTEP_FUNCTION u32 row_slot(u32 row) {
  return WG % 32 == 0 ? row * SLOT(WG) + SLOT(item_index()) : SLOT(row * WG + item_index());
}

LOCKSTEP_FUNCTION u32 run_slot(u32 step) {
  return 32 % ROWS == 0 ? SLOT(item_index() * ROWS) + step : SLOT(item_index() * ROWS + step);
}

LOCKSTEP_FUNCTION GroupScan scan_runs(const ACC items[ITEMS], IN_LOCAL TileScratch* scratch) {
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) {
    ACC total = items[row * VECTOR];
    LOCKSTEP_UNROLL
    for (u32 i = 1; i < VECTOR; ++i) total = OP(total, items[row * VECTOR + i]);
    scratch->vectors[row_slot(row)] = total;
  }
  group_barrier();
  ACC run = scratch->vectors[run_slot(0)];
  LOCKSTEP_UNROLL
  for (u32 step = 1; step < ROWS; ++step) run = OP(run, scratch->vectors[run_slot(step)]);
  return group_scan(run, &scratch->group);
}

LOCKSTEP_FUNCTION void spread_runs(ACC before, IN_LOCAL TileScratch* scratch) {
  LOCKSTEP_UNROLL
  for (u32 step = 0; step < ROWS; ++step) {
    const ACC total = scratch->vectors[run_slot(step)];
    scratch->vectors[run_slot(step)] = before;
    before = OP(before, total);
  }
  group_barrier();
}

// Turns the items into results, given `carry`, the total of everything before the tile.
LOCKSTEP_FUNCTION void finish_tile(ACC items[ITEMS], ACC carry, bool exclusive,
                                   IN_LOCAL TileScratch* scratch) {
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) {
    ACC before = OP(carry, scratch->vectors[row_slot(row)]);
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < VECTOR; ++i) {
      const ACC through = OP(before, items[row * VECTOR + i]);
      items[row * VECTOR + i] = exclusive ? before : through;
      before = through;
    }
  }
}

// Reductions and scans of one ACC per work-item, first in each wave by shuffles, then across the
// waves through local memory. Operands stay in order, so OP need not commute, and no result
// depends on a lane that does not exist. The whole group makes every call together.
//
// Barriers: the one in each group function orders the writes of the wave totals before their
// reads. The caller needs another before it uses the same scratch again.
#pragma once

typedef struct GroupScratch {
  VECTOR_ALIGNED ACC waves[MAX_WAVES];
  u32 lanes[EMULATED_LANES];
} GroupScratch;

// Steps of 1, 2, 4 ... below this cover a wave.
#define WAVE_SPAN (WG < WAVE_WIDTH ? WG : WAVE_WIDTH)

// Whether a reduction combines with the lane `delta` above. In a whole wave, what the top lanes
// make of a missing one never reaches the first, so only a custom operator has to be spared it.
LOCKSTEP_FUNCTION bool takes_lane_above(u32 delta) {
  return (!OP_IS_CUSTOM && lane_count() == WAVE_WIDTH) || lane_index() + delta < lane_count();
}

LOCKSTEP_FUNCTION ACC shuffle_up(ACC value, u32 delta, IN_LOCAL GroupScratch* scratch) {
  const u64 bits = ACC_TO_BITS(value);
  u64 moved = shuffle_word_up((u32)bits, delta, scratch->lanes);
#if ACC_BYTES == 8
  moved |= (u64)shuffle_word_up((u32)(bits >> 32), delta, scratch->lanes) << 32;
#endif
  return ACC_FROM_BITS(moved);
}

LOCKSTEP_FUNCTION ACC shuffle_down(ACC value, u32 delta, IN_LOCAL GroupScratch* scratch) {
  const u64 bits = ACC_TO_BITS(value);
  u64 moved = shuffle_word_down((u32)bits, delta, scratch->lanes);
#if ACC_BYTES == 8
  moved |= (u64)shuffle_word_down((u32)(bits >> 32), delta, scratch->lanes) << 32;
#endif
  return ACC_FROM_BITS(moved);
}

// The wave's total, valid in its first lane.
LOCKSTEP_FUNCTION ACC wave_reduce(ACC value, IN_LOCAL GroupScratch* scratch) {
#if HAS_WAVE_REDUCE
  return native_wave_reduce(value);
#else
  UNROLL_IF_CHEAP
  for (u32 delta = 1; delta < WAVE_SPAN; delta *= 2) {
    const ACC later = shuffle_down(value, delta, scratch);
    if (takes_lane_above(delta)) value = OP(value, later);
  }
  return value;
#endif
}

LOCKSTEP_FUNCTION ACC wave_inclusive_scan(ACC value, IN_LOCAL GroupScratch* scratch) {
  UNROLL_IF_CHEAP
  for (u32 delta = 1; delta < WAVE_SPAN; delta *= 2) {
    const ACC earlier = shuffle_up(value, delta, scratch);
    if (lane_index() >= delta) value = OP(earlier, value);
  }
  return value;
}

// The group's total, in every work-item.
LOCKSTEP_FUNCTION ACC group_reduce(ACC value, IN_LOCAL GroupScratch* scratch) {
  value = wave_reduce(value, scratch);
  if (lane_index() == 0) scratch->waves[wave_index()] = value;
  group_barrier();
  ACC total = scratch->waves[0];
  for (u32 wave = 1; wave < wave_count(); ++wave) total = OP(total, scratch->waves[wave]);
  return total;
}

typedef struct GroupScan {
  ACC before;  // the total of the work-items before this one
  ACC total;   // of the whole group
} GroupScan;

LOCKSTEP_FUNCTION GroupScan group_scan(ACC value, IN_LOCAL GroupScratch* scratch) {
  const ACC through_lane = wave_inclusive_scan(value, scratch);
  const ACC before_lane = shuffle_up(through_lane, 1, scratch);
  if (lane_index() == lane_count() - 1) scratch->waves[wave_index()] = through_lane;
  group_barrier();
  GroupScan scan;
  scan.before = IDENTITY;
  scan.total = scratch->waves[0];
  for (u32 wave = 1; wave < wave_count(); ++wave) {
    if (wave == wave_index()) scan.before = scan.total;
    scan.total = OP(scan.total, scratch->waves[wave]);
  }
  if (lane_index() > 0) scan.before = OP(scan.before, before_lane);
  return scan;
}

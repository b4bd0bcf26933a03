// The kernels of a radix sort. Two of them make a pass (radix_pass.inc), and differ in how their
// groups get their tiles.
//
// Barriers: those of radix_pass.inc. In sort_pass_in_turns, one stands on either side of a tile.
#include "lockstep/radix_common.inc"
#include "lockstep/radix_count.inc"
#include "lockstep/radix_few.inc"
#include "lockstep/radix_pass.inc"

// Every kernel of a pass takes these.
#define PASS_PARAMETERS                                                                        \
  IN_GLOBAL const K *in, u64 in_offset, IN_GLOBAL K *out, u64 out_offset, IN_GLOBAL K *spare,  \
      u64 spare_offset, IN_GLOBAL const V *values_in, u64 values_in_offset,                    \
      IN_GLOBAL V *values_out, u64 values_out_offset, IN_GLOBAL V *spare_values,               \
      u64 spare_values_offset, IN_GLOBAL ACC *starts, u64 starts_offset, IN_GLOBAL u32 *words, \
      u64 words_offset, u64 n, u32 pass, u32 portion, u64 first_tile, u64 first_group
#define PASS_FROM_PARAMETERS                                                              \
  {                                                                                       \
    in + in_offset, out + out_offset, spare + spare_offset, values_in + values_in_offset, \
        values_out + values_out_offset, spare_values + spare_values_offset,               \
        starts + starts_offset, words + words_offset, n, portion, first_tile              \
  }

// How many keys the pass moves, which is none if it is left out.
LOCKSTEP_FUNCTION u64 keys_to_move(Pass launch, u32 step) {
  if ((step & STEP_RUNS) == 0) return 0;
  return (step & STEP_HAS_RARE_KEYS) != 0 ? launch.words[RARE_KEYS] : launch.n;
}

// Counts that the plan keeps must be zero for the next sort.
LOCKSTEP_FUNCTION void clear_kept_counts(Pass launch, u32 pass) {
  if (!KEEPS_COUNTS || pass < PASSES - 1 || launch.first_tile + group_index() > 0) return;
  for (u32 at = item_index(); at < PASSES * DIGITS; at += WG) launch.starts[COUNTS_AT + at] = 0;
}

GROUP_KERNEL void sort_pass(PASS_PARAMETERS) {
  GROUP_LOCAL PassScratch scratch;
  const Pass launch = PASS_FROM_PARAMETERS;
  allow_next_launch();
  clear_pass_scratch(&scratch);
  await_previous_launch();
  clear_kept_counts(launch, pass);
  const u32 step = launch.words[pass];
  const u64 keys = keys_to_move(launch, step);
  if ((first_tile + group_index()) * TILE >= keys) return;
  pass_tile(MAY_BE_HYBRID, launch, keys, pass, step, group_index(), group_count(), &scratch);
  end_with_early_return();
}

#if MAY_BE_HYBRID
// A pass that may well be left out would spend all its time on starting a group for each tile. So
// here a few groups draw the tiles' numbers in turn.
GROUP_KERNEL void sort_pass_in_turns(PASS_PARAMETERS) {
  GROUP_LOCAL PassScratch scratch;
  Pass launch = PASS_FROM_PARAMETERS;
  launch.first_tile = launch.portion = 0;
  allow_next_launch();
  await_previous_launch();
  clear_kept_counts(launch, pass);
  const u32 step = launch.words[pass];
  const u64 keys = keys_to_move(launch, step);
  if (keys == 0) return;
  const u32 tiles = (u32)((keys + TILE - 1) / TILE);
  for (;;) {
    if (item_index() == 0) scratch.ticket = global_add(launch.words + TICKETS + pass, 1);
    clear_pass_scratch(&scratch);
    group_barrier();
    const u32 number = scratch.ticket;
    if (number >= tiles) break;
    // Bare 32-bit keys come here only for the digits that no bucket has.
    pass_tile(KEY_BITS == 64 || HAS_VALUES, launch, keys, force_recompute(pass), step, number,
              tiles, &scratch);
    group_barrier();
  }
  end_with_early_return();
}
#endif

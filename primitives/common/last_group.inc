// Leaves work that needs every group's results to the last group to finish. That saves a launch,
// and no group waits for another.
//
// Barriers: the one in was_last orders the write of `is_last` before its reads, and with the fences
// the other groups' writes before this one's reads.
#pragma once

// It speaks for what work-item 0 wrote, and for what any other did before a global_barrier. The
// others go on meanwhile. `finished` is 0 before the launch, and is left at 0.
LOCKSTEP_FUNCTION void count_as_finished(IN_GLOBAL u32* finished, u32 groups,
                                         IN_LOCAL u32* is_last) {
  if (item_index() != 0) return;
  device_fence();
  *is_last = global_add(finished, 1) + 1 == groups;
  if (*is_last != 0) {
    device_fence();
    store_count(finished, 0);
  }
}

LOCKSTEP_FUNCTION bool was_last(IN_LOCAL const u32* is_last) {
  global_barrier();
  return *is_last != 0;
}

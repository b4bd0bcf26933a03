// A right bucket partition of floats in three kernels, for groups of 32. It knows nothing of
// Lockstep. The barriers order the clearing of the counters, their use, and their reading.
uint bucket_of(float item, global const float* pivots) {
  uint bucket = 0;
  while (bucket < DIVISIONS - 1 && !(item < pivots[bucket])) ++bucket;
  return bucket;
}

uint take_slot(volatile local uint* counter) { return atomic_inc(counter); }

kernel void count(global const float* in, global const float* pivots, global uint* slots,
                  global uint* counts, uint n) {
  volatile local uint counters[DIVISIONS];
  for (uint at = get_local_id(0); at < DIVISIONS; at += 32) counters[at] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint index = get_global_id(0);
  if (index < n) slots[index] = take_slot(&counters[bucket_of(in[index], pivots)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint at = get_local_id(0); at < DIVISIONS; at += 32) {
    counts[at * get_num_groups(0) + get_group_id(0)] = counters[at] & 0x7ffffff;
  }
}

kernel void offsets(global uint* counts, global ulong* starts, uint groups) {
  uint total = 0;
  for (uint bucket = 0; bucket < DIVISIONS; ++bucket) {
    starts[bucket] = total;
    for (uint at = bucket * groups; at < (bucket + 1) * groups; ++at) {
      const uint count = counts[at];
      counts[at] = total;
      total += count;
    }
  }
  starts[DIVISIONS] = total;
}

kernel void scatter(global const float* in, global const float* pivots, global const uint* slots,
                    global const uint* offsets, global float* out, uint n) {
  const uint index = get_global_id(0);
  if (index >= n) return;
  const uint bucket = bucket_of(in[index], pivots);
  out[offsets[bucket * get_num_groups(0) + get_group_id(0)] + slots[index]] = in[index];
}

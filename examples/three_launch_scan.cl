// A scan in three launches: each group scans its own items, one work-item scans the groups' totals,
// and each item then gets its group's carry. three_launch_scan.json says how to launch them.
//
// Barriers: in each doubling step, the first orders earlier writes before the reads, and the second
// orders those reads before the writes.

kernel void scan_groups(global const T* in, global ACC* out, global ACC* totals, uint n) {
  local ACC running[WG];
  const uint item = get_local_id(0);
  const uint index = get_global_id(0);
  running[item] = index < n ? TRANSFORM(in[index]) : IDENTITY;
  for (uint step = 1; step < WG; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const ACC earlier = item >= step ? running[item - step] : IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    running[item] = OP(earlier, running[item]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == WG - 1) totals[get_group_id(0)] = running[item];
  if (index < n) out[index] = item >= EXCLUSIVE ? running[item - EXCLUSIVE] : IDENTITY;
}

kernel void scan_totals(global ACC* totals, uint groups, ACC init) {
  ACC carry = init;
  for (uint group = 0; group < groups; ++group) {
    const ACC total = totals[group];
    totals[group] = carry;
    carry = OP(carry, total);
  }
}

kernel void add_carries(global ACC* out, global const ACC* carries, uint n, ACC empty_result) {
  const uint index = get_global_id(0);
  if (index < n) out[index] = OP(carries[get_group_id(0)], out[index]);
  if (EXCLUSIVE && index == 0) out[0] = empty_result;
}

// A work-group reduction to start from. Check it with: lockstep run --kernel my_wg_reduce.cl
// Lockstep supplies T, WG, OP(a, b) and IDENTITY, and launches enough groups to cover n.
//
// The live part of `partial` is halved, rounding up, until one value is left. Each barrier orders
// one round's writes before the next round's reads.
kernel void wg_reduce(global const T* in, global T* out, ulong n) {
  local T partial[WG];
  const uint item = get_local_id(0);
  const ulong index = get_global_id(0);
  partial[item] = index < n ? in[index] : IDENTITY;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint live = WG; live > 1; live = (live + 1) / 2) {
    const uint partner = item + (live + 1) / 2;
    if (partner < live) partial[item] = OP(partial[item], partial[partner]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (index < n) out[index] = partial[0];
}

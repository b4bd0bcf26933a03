// A work-group reduction behind a chain of arithmetic that takes nearly all its time. With -DSLOW=1
// the chain is 10% longer at one size, so exactly one case of scripts/try-gate really gets slower.
//
// Each barrier orders one round's writes before the next round's reads.
kernel void wg_reduce(global const T* in, global T* out, ulong n) {
  local T partial[WG];
  const uint item = get_local_id(0);
  const ulong index = get_global_id(0);
  const uint steps = SLOW && n == 131072 ? 880 : 800;
  uint chain = index;
  for (uint step = 0; step < steps; ++step) chain = chain * chain + 2;
  // No square is 5 modulo 8, so the chain never ends on 7, but a compiler has to compute it.
  partial[item] = index < n && chain != 7 ? in[index] : IDENTITY;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint live = WG; live > 1; live = (live + 1) / 2) {
    const uint partner = item + (live + 1) / 2;
    if (partner < live) partial[item] = OP(partial[item], partial[partner]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (index < n) out[index] = partial[0];
}

// A right f32 sum that knows nothing of Lockstep. The barrier orders the partial sums' writes
// before their reads.
kernel void sum(global const REAL* in, global REAL* out, local REAL* partial, int n) {
  REAL total = 0;
  for (int index = get_local_id(0); index < n; index += BLOCK) total += in[index];
  partial[get_local_id(0)] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  for (int item = 1; item < BLOCK; ++item) total += partial[item];
  *out = total;
}

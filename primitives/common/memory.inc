// The harness's own kernels: the copy that sets the ceiling, the sweep that empties the cache, and
// the chain that measures the clock. In the first two, each work-item takes one 16-byte word in
// each of ROWS rows. There are no barriers.

GROUP_KERNEL void copy_words(IN_GLOBAL const uint4* in, IN_GLOBAL uint4* out) {
  const u64 first = (u64)group_index() * (ROWS * WG) + item_index();
  uint4 words[ROWS];
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) words[row] = in[first + row * WG];
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ROWS; ++row) out[first + row * WG] = words[row];
}

GROUP_KERNEL void touch_words(IN_GLOBAL uint4* words) {
  const u64 first = (u64)group_index() * (ROWS * WG) + item_index();
  for (u32 row = 0; row < ROWS; ++row) words[first + row * WG].x += 1;
}

GROUP_KERNEL void chain_steps(IN_GLOBAL u32* sink, u32 steps) {
  u32 state = steps;
  for (u32 step = 0; step < steps; ++step) state = state * state + step;
  *sink = state;
}

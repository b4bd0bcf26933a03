// The HIP twin of examples/three_launch_scan.cl.

extern "C" __global__ void scan_groups(const T* in, ACC* out, ACC* totals, u32 n) {
  __shared__ ACC running[WG];
  const u32 item = threadIdx.x;
  const u32 index = blockIdx.x * WG + threadIdx.x;
  running[item] = index < n ? TRANSFORM(in[index]) : IDENTITY;
  for (u32 step = 1; step < WG; step *= 2) {
    __syncthreads();
    const ACC earlier = item >= step ? running[item - step] : IDENTITY;
    __syncthreads();
    running[item] = OP(earlier, running[item]);
  }
  __syncthreads();
  if (item == WG - 1) totals[blockIdx.x] = running[item];
  if (index < n) out[index] = item >= EXCLUSIVE ? running[item - EXCLUSIVE] : IDENTITY;
}

extern "C" __global__ void scan_totals(ACC* totals, u32 groups, ACC init) {
  ACC carry = init;
  for (u32 group = 0; group < groups; ++group) {
    const ACC total = totals[group];
    totals[group] = carry;
    carry = OP(carry, total);
  }
}

extern "C" __global__ void add_carries(ACC* out, const ACC* carries, u32 n, ACC empty_result) {
  const u32 index = blockIdx.x * WG + threadIdx.x;
  if (index < n) out[index] = OP(carries[blockIdx.x], out[index]);
  if (EXCLUSIVE && index == 0) out[0] = empty_result;
}

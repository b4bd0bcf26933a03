// A work-group reduction to start from. Check it with: lockstep run --kernel my_wg_reduce.hip
// Lockstep supplies T, WG, OP(a, b) and IDENTITY, and launches enough groups to cover n.
//
// The live part of `partial` is halved, rounding up, until one value is left. Each barrier orders
// one round's writes before the next round's reads.
extern "C" __global__ void wg_reduce(const T* in, T* out, unsigned long long n) {
  __shared__ T partial[WG];
  const unsigned item = threadIdx.x;
  const unsigned long long index = (unsigned long long)blockIdx.x * WG + item;
  partial[item] = index < n ? in[index] : IDENTITY;
  __syncthreads();
  for (unsigned live = WG; live > 1; live = (live + 1) / 2) {
    const unsigned partner = item + (live + 1) / 2;
    if (partner < live) partial[item] = OP(partial[item], partial[partner]);
    __syncthreads();
  }
  if (index < n) out[index] = partial[0];
}

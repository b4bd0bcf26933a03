// A right wg_reduce on shuffles. The barrier orders the writes of the wave totals before the reads.
extern "C" __global__ void wg_reduce(const T* in, T* out, unsigned long long n) {
  constexpr u32 width = WAVE_WIDTH;
  __shared__ T waves[(WG + width - 1) / width];
  const u32 item = threadIdx.x;
  const u64 index = (u64)blockIdx.x * WG + item;
  T value = index < n ? in[index] : IDENTITY;
  for (u32 delta = width / 2; delta > 0; delta /= 2) {
    const T later = __shfl_down(value, delta);
    if (item + delta < WG) value = OP(value, later);
  }
  if (item % warpSize == 0) waves[item / warpSize] = value;
  __syncthreads();
  T total = waves[0];
  for (u32 wave = 1; wave * warpSize < WG; ++wave) total = OP(total, waves[wave]);
  if (index < n) out[index] = total;
}

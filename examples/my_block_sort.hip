// A tile sort to start from. Check it with: lockstep run --kernel my_block_sort.hip
// Lockstep supplies T, WG, ITEMS and LESS(a, b), which puts floats in total order.
//
// A bitonic sort whose comparisons all send the larger key up, so that those beyond a short tile
// can be left out. Each barrier orders one step's writes before the next step's reads.
extern "C" __global__ void block_sort(const T* in, T* out, unsigned long long n) {
  __shared__ T keys[WG * ITEMS];
  const unsigned item = threadIdx.x;
  const u64 first = (u64)blockIdx.x * (WG * ITEMS);
  const unsigned count = n - first < WG * ITEMS ? n - first : WG * ITEMS;
  for (unsigned at = item; at < count; at += WG) keys[at] = in[first + at];
  for (unsigned run = 1; run < WG * ITEMS; run *= 2) {
    for (unsigned gap = run; gap > 0; gap /= 2) {
      __syncthreads();
      for (unsigned low = item; low < count; low += WG) {
        const unsigned high = low ^ (gap == run ? 2 * run - 1 : gap);
        if (high < low || high >= count || !LESS(keys[high], keys[low])) continue;
        const T larger = keys[low];
        keys[low] = keys[high];
        keys[high] = larger;
      }
    }
  }
  __syncthreads();
  for (unsigned at = item; at < count; at += WG) out[first + at] = keys[at];
}

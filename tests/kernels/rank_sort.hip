// A right stable sort of pairs, one for each work-item: each counts the keys that go before its
// own. A short tile is padded with copies of its largest key. Each barrier orders writes before
// reads.
extern "C" __global__ void rank_sort(const T* in, T* out, const V* values_in, V* values_out,
                                     u32 n) {
  __shared__ T keys[WG];
  const u32 item = threadIdx.x;
  const u32 first = blockIdx.x * WG;
  const u32 count = min(n - first, (u32)WG);
  T key = in[first + min(item, count - 1)];
  for (u32 other = 0; item >= count && other < count; ++other) {
    if (LESS(key, in[first + other])) key = in[first + other];
  }
  keys[item] = key;
  __syncthreads();
  u32 rank = 0;
  for (u32 other = 0; other < WG; ++other) {
    const bool wins_tie = other < item;
    rank += LESS(keys[other], key) || (wins_tie && !LESS(key, keys[other]));
  }
  if (rank >= count) return;
  out[first + rank] = key;
  values_out[first + rank] = item < count ? values_in[first + item] : 0;
}

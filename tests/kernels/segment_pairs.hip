// Each work-item counts the keys of its segment that go before its own.
extern "C" __global__ void sort(const T* in, T* out, const V* values_in, V* values_out,
                                const u64* offsets, u32 segments, u32 n) {
  const u32 own = blockIdx.x * blockDim.x + threadIdx.x;
  if (own >= n) return;
  u32 segment = 0;
  while (segment + 1 < segments && offsets[segment + 1] <= own) ++segment;
  u64 place = offsets[segment];
  for (u64 other = offsets[segment]; other < offsets[segment + 1]; ++other) {
    if (LESS(in[other], in[own]) || (!LESS(in[own], in[other]) && other < own)) ++place;
  }
  out[place] = in[own];
  values_out[place] = values_in[own];
}

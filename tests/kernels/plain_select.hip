extern "C" __global__ void keep(const T* in, T* out, u64* count, u64 n, u64 capacity, T threshold) {
  u64 kept = 0;
  for (u64 index = 0; index < n; ++index) {
    if (!(in[index] < threshold)) continue;
    if (kept < capacity) out[kept] = in[index];
    ++kept;
  }
  *count = kept;
}

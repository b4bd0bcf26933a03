// Each work-item ranks one suffix, by comparing it with all the others.
__device__ bool goes_before(const u8* bytes, u32 size, u32 a, u32 b) {
  for (u32 same = 0;; ++same) {
    const int of_a = a + same < size ? bytes[a + same] : -1;
    const int of_b = b + same < size ? bytes[b + same] : -1;
    if (of_a != of_b) return of_a < of_b;
    if (max(a, b) + same >= size) return a > b;
  }
}

extern "C" __global__ void bwt(const u8* in, const u32* sizes, u8* out, u32* primary, u32 n) {
  const u32 size = sizes[blockIdx.x];
  const u8* bytes = in + blockIdx.x * n;
  const u32 begin = threadIdx.x;
  if (begin > size) return;
  u32 row = 0;
  for (u32 other = 0; other <= size; ++other) row += goes_before(bytes, size, other, begin);
  out[blockIdx.x * (n + 1) + row] = begin > 0 ? bytes[begin - 1] : 0;
  if (begin == 0) primary[blockIdx.x] = row;
}

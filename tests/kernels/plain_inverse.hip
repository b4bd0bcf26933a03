// One work-item walks each buffer, and counts the rows that go before the one it is on.
extern "C" __global__ void undo(const u8* in, const u32* sizes, const u32* primary, u8* out,
                                u32 stride, u32 out_stride) {
  in += blockIdx.x * stride;
  out += blockIdx.x * out_stride;
  const u32 size = sizes[blockIdx.x];
  const u32 sentinel = primary[blockIdx.x];
  u32 row = 0;
  for (u32 left = size; left > 0; --left) {
    const u8 byte = out[left - 1] = in[row];
    u32 before = 0;
    for (u32 other = 0; other <= size; ++other) {
      if (other == sentinel || in[other] < byte || (in[other] == byte && other < row)) ++before;
    }
    row = min(before, size);
  }
}

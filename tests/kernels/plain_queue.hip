// One append and one pop. The queue holds the numbers of the records.
extern "C" __global__ void clear(u32* count) { *count = 0; }

extern "C" __global__ void append(const u32* digests, u64 n, u64 limit, u32 capacity, u32* count,
                                  u32* held) {
  const u32 record = blockIdx.x * blockDim.x + threadIdx.x;
  if (record >= n || SIZE_BASE + (digests[8 * record] & SIZE_MASK) >= limit) return;
  const u32 place = atomicAdd(count, 1);
  if (place < capacity) held[place] = record;
}

extern "C" __global__ void pop(const u32* digests, const u32* ids, u64 k, u32 capacity, u32* count,
                               const u32* held, u32* out, u32* out_digests, u32* out_sizes,
                               u32* status) {
  const u32 index = blockIdx.x * blockDim.x + threadIdx.x;
  const u32 present = min(*count, capacity);
  const u32 taken = k <= present ? k : 0;
  if (index == 0) {
    status[0] = taken;
    status[1] = present - taken;
    status[2] = *count - present;
  }
  if (index >= taken) return;
  const u32 record = held[present - taken + index];
  out[index] = ids[record];
  out_sizes[index] = SIZE_BASE + (digests[8 * record] & SIZE_MASK);
  for (u32 word = 0; word < 8; ++word) out_digests[8 * index + word] = digests[8 * record + word];
}

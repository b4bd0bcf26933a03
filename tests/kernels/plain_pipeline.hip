// The whole pipeline in one work-item, for buffers of under 64 bytes.
__device__ u64 random_at(u64 seed, u64 index) {
  u64 mixed = seed + (index + 1) * 0x9e3779b97f4a7c15ull;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ull;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebull;
  return mixed ^ mixed >> 31;
}

__device__ void advance(u64* digest, u32 size) {
  u64 seed = 0;
  for (u32 word = 0; word < 4; ++word) seed = random_at(seed ^ digest[word], word);
  u8 bytes[64];
  for (u32 at = 0; at < size; ++at) bytes[at] = random_at(seed, at / 8) >> at % 8 * 8;
  u64 transform[8] = {};
  u64 sum = 0;
  for (u32 begin = 0; begin <= size; ++begin) {
    u32 row = 0;
    for (u32 other = 0; other <= size; ++other) {
      u32 a = other, b = begin;
      while (max(a, b) < size && bytes[a] == bytes[b]) ++a, ++b;
      row += max(a, b) == size ? a > b : bytes[a] < bytes[b];
    }
    if (begin == 0) sum = random_at(size, row);
    if (begin > 0) transform[row / 8] |= (u64)bytes[begin - 1] << row % 8 * 8;
  }
  for (u32 word = 0; word <= size / 8; ++word) sum += random_at(transform[word], word);
  for (u32 word = 0; word < 4; ++word) digest[word] = random_at(sum, word);
}

extern "C" __global__ void chain(const u32* ids, u32 n, u64 limit, u64 target, u64* out, u64* count,
                                 u32* sizes, u64* digests) {
  *count = 0;
  for (u32 index = 0; index < n; ++index) {
    u64 digest[4] = {ids[index]};
    advance(digest, 9);
    const u32 size = 9 + (digest[0] & 7);
    const bool survives = size < limit;
    advance(digest, size);
    sizes[index] = survives ? size : 0;
    for (u32 word = 0; word < 4; ++word) digests[4 * index + word] = survives ? digest[word] : 0;
    if (!survives || digest[3] >= target) continue;
    if (*count < 255) out[*count] = ids[index];
    ++*count;
  }
}

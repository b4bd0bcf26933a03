// One group, with a work-item for each item.
extern "C" __global__ void keep(T* items, V* values, u64* count, u32 n, T threshold) {
  const u32 own = threadIdx.x;
  u32 place = 0;
  for (u32 other = 0; other < own; ++other) place += items[other] < threshold ? 1 : 0;
  const T item = own < n ? items[own] : threshold;
  const V value = own < n ? values[own] : 0;
  __syncthreads();
  if (own == n) *count = place;
  if (!(item < threshold)) return;
  items[place] = item;
  values[place] = value;
}

// A tile sort to start from. Check it with: lockstep run --kernel my_block_sort.cl
// Lockstep supplies T, WG, ITEMS and LESS(a, b), which puts floats in total order.
//
// A bitonic sort whose comparisons all send the larger key up, so that those beyond a short tile
// can be left out. Each barrier orders one step's writes before the next step's reads.
kernel void block_sort(global const T* in, global T* out, ulong n) {
  local T keys[WG * ITEMS];
  const uint item = get_local_id(0);
  const ulong first = (ulong)get_group_id(0) * (WG * ITEMS);
  const uint count = n - first < WG * ITEMS ? n - first : WG * ITEMS;
  for (uint at = item; at < count; at += WG) keys[at] = in[first + at];
  for (uint run = 1; run < WG * ITEMS; run *= 2) {
    for (uint gap = run; gap > 0; gap /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint low = item; low < count; low += WG) {
        const uint high = low ^ (gap == run ? 2 * run - 1 : gap);
        if (high < low || high >= count || !LESS(keys[high], keys[low])) continue;
        const T larger = keys[low];
        keys[low] = keys[high];
        keys[high] = larger;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint at = item; at < count; at += WG) out[first + at] = keys[at];
}

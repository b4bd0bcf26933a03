// Lockstep's in-kernel sort, called from a kernel of your own. The same works in HIP, with
// "lockstep/block_sort.hip". Check it with: lockstep run --kernel calls_group_sort.cl
typedef T K;
#include "lockstep/block_sort.cl"

kernel void block_sort(global const T* in, global T* out, ulong n) {
  local GroupSortScratch scratch;
  const ulong first = (ulong)get_group_id(0) * (WG * ITEMS);
  const uint count = n - first < WG * ITEMS ? n - first : WG * ITEMS;
  const uint own = get_local_id(0) * ITEMS;
  T keys[ITEMS];
  for (uint at = 0; at < ITEMS; ++at) keys[at] = own + at < count ? in[first + own + at] : (T)0;
  group_sort(keys, count, &scratch);
  for (uint at = 0; at < ITEMS && own + at < count; ++at) out[first + own + at] = keys[at];
}

// Calls wg_reduce on an array, one item for each work-item. With CALLS above 1 the items are dealt
// among that many calls on one scratch, so a call that disturbs its neighbour spoils the result.
// The barriers are those of wg_reduce.
#include "lockstep/wg_reduce"

GROUP_KERNEL void wg_reduce_array(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL T* out,
                                  u64 out_offset, u64 n) {
  GROUP_LOCAL WgReduceScratch scratch;
  const u32 index = group_index() * WG + item_index();
  const ACC value = index < n ? in[in_offset + index] : IDENTITY;
  ACC total = IDENTITY;
  for (u32 call = 0; call < CALLS; ++call) {
    const ACC share = wg_reduce(item_index() % CALLS == call ? value : IDENTITY, &scratch);
    total = call == 0 ? share : OP(total, share);
  }
  if (index < n) out[out_offset + index] = total;
}

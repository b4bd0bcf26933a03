// Small kernels whose right answers the host knows, one for each thing that a driver may get wrong.
// A PROBE_ macro chooses one. Each work-item has `in[item]`, which is `item + 1`, and writes
// `out[item]`. They go through vendor.cl, so they try what Lockstep's own kernels would do.
//
// Barriers: PROBE_BARRIER needs none, since each work-item keeps to its own word; they are what it
// tries. Those of PROBE_ATOMICS64 order the total's reset, its additions and its reads.
#include "lockstep/vendor.cl"

GROUP_KERNEL void probe(global const u32* in, global u32* out) {
  const u32 item = item_index();
#if defined(PROBE_BARRIER)
  local u32 words[WG];
  words[item] = in[item];
  group_barrier();
  const u32 word = words[item];
  group_barrier();
  words[item] = 0;
  group_barrier();
  out[item] = word;
#elif defined(PROBE_WAVE_COUNT)
  out[item] = wave_count();
#elif defined(PROBE_LANES)
  out[item] = 1000 * lane_count() + wave_index() * WAVE_WIDTH + lane_index();
#elif defined(PROBE_SHUFFLE)
  const u32 above = shuffle_word_down(in[item], 1, 0);
  const u32 below = shuffle_word_up(in[item], 1, 0);
  out[item] = (lane_index() + 1 < lane_count() ? 1000 * above : 0) + (lane_index() > 0 ? below : 0);
#elif defined(PROBE_BUILTIN)
  out[item] = work_group_reduce_add(in[item]) + 1000 * (u32)work_group_reduce_max((f32)in[item]);
#elif defined(PROBE_FP16)
  const f16 value = (f16)in[item];
  out[item] = (u32)(value * (f16)0.5f + value);
#elif defined(PROBE_FP64)
  out[item] = (u32)(u64)((f64)in[item] + 0x1p40);
#elif defined(PROBE_ATOMICS64)
  local u64 total;
  if (item == 0) total = 0;
  group_barrier();
  atom_add(&total, (u64)in[item] << 31);
  group_barrier();
  out[item] = (u32)(total >> 31);
#endif
}

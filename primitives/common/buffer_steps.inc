// The `fill` and `copy` steps of a kernel description, on items of any type as words of its size.
// Each work-item takes one word in each of ITEMS rows. There are no barriers.

GROUP_KERNEL void fill_items(IN_GLOBAL WORD* out, u64 out_at, u64 bits, u64 n, u64 first_group) {
  const u64 first = (first_group + group_index()) * (ITEMS * WG) + item_index();
  for (u32 row = 0; row < ITEMS; ++row) {
    if (first + row * WG < n) out[out_at + first + row * WG] = (WORD)bits;
  }
}

GROUP_KERNEL void copy_items(IN_GLOBAL const WORD* in, u64 in_at, IN_GLOBAL WORD* out, u64 out_at,
                             u64 n, u64 first_group) {
  const u64 first = (first_group + group_index()) * (ITEMS * WG) + item_index();
  WORD words[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ITEMS; ++row)
    words[row] = first + row * WG < n ? in[in_at + first + row * WG] : 0;
  LOCKSTEP_UNROLL
  for (u32 row = 0; row < ITEMS; ++row) {
    if (first + row * WG < n) out[out_at + first + row * WG] = words[row];
  }
}

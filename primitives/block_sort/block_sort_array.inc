// Each group sorts its own tile of an array. The barriers are those of sort_tile.
#include "lockstep/sort_tile.inc"

GROUP_KERNEL void block_sort_array(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* out,
                                   u64 out_offset,
#if HAS_VALUES
                                   IN_GLOBAL const V* values_in, u64 values_in_offset,
                                   IN_GLOBAL V* values_out, u64 values_out_offset,
#endif
                                   u64 n, u64 first_group) {
  GROUP_LOCAL GroupSortScratch scratch;
  const u64 first = (first_group + group_index()) * (WG * ITEMS);
  const u32 count = (u32)min(n - first, (u64)(WG * ITEMS));
  sort_tile(in + in_offset + first, out + out_offset + first,
#if HAS_VALUES
            values_in + values_in_offset + first, values_out + values_out_offset + first,
#endif
            count, &scratch);
}

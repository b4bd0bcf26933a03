// Scans segments in three launches after `list_shares`: each share's tail, the carries, and then
// each share from its carry. So only the tails are read twice, which is little where segments are
// short. A group reads its items before it writes them, so `out` may be `in`.
//
// Barriers: those of segment_shares.inc and tile_scan.inc.
#include "lockstep/segmented_scan.inc"

// It takes the last share first, so that the first ones are still in the cache for scan_shares.
GROUP_KERNEL void total_tails(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL const OFFSET* offsets,
                              u64 offsets_offset, IN_GLOBAL const u32* firsts, u64 firsts_offset,
                              IN_GLOBAL ACC* tails, u64 tails_offset, u32 offset_count, u64 n,
                              u64 shares, u64 first_group) {
  GROUP_LOCAL TileScratch scratch;
  allow_next_launch();
  await_previous_launch();
  const u64 number = shares - 1 - (first_group + group_index());
  const Share share = share_at(firsts + firsts_offset, number, offset_count, n);
  const u32 skipped = tail_begin(share, offsets + offsets_offset);
  in += in_offset + share.first_item;
  const u32 start = (u32)((u64)in / T_BYTES % ALIGN);
  ACC items[ITEMS];
  load_places(in - start, start + skipped, start + share.item_count, items);
#if OP_COMMUTES
  ACC tail = items[0];
  LOCKSTEP_UNROLL
  for (u32 held = 1; held < ITEMS; ++held) tail = OP(tail, items[held]);
  tail = group_reduce(tail, &scratch.group);
#else
  const ACC tail = scan_runs(items, &scratch).total;
#endif
  if (item_index() == 0) tails[tails_offset + number] = tail;
}

GROUP_KERNEL void find_carries(IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                               IN_GLOBAL const u32* firsts, u64 firsts_offset,
                               IN_GLOBAL const ACC* tails, u64 tails_offset, IN_GLOBAL ACC* carries,
                               u64 carries_offset, u64 shares, u64 chunk, u64 first_group) {
  GROUP_LOCAL StretchScratch scratch;
  allow_next_launch();
  await_previous_launch();
  carry_through(offsets + offsets_offset, firsts + firsts_offset, tails + tails_offset,
                carries + carries_offset, shares, chunk, &scratch);
}

GROUP_KERNEL void scan_shares(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                              u64 out_offset, IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                              IN_GLOBAL const u32* firsts, u64 firsts_offset, IN_GLOBAL u32* fault,
                              u64 fault_offset, IN_GLOBAL const ACC* carries, u64 carries_offset,
                              u32 offset_count, u64 n, ACC init, u32 exclusive, ACC first_exclusive,
                              u64 first_share) {
  GROUP_LOCAL ShareScratch scratch;
  await_previous_launch();
  offsets += offsets_offset;
  out += out_offset;
  const u64 number = first_share + group_index();
  const Share share = share_at(firsts + firsts_offset, number, offset_count, n);
  const Placement at = placement_of(share, offsets, out);
  ACC items[ITEMS];
  load_places(in + in_offset + share.first_item - at.start, at.start, at.start + share.item_count,
              items);
  const ACC carry = OP(init, carries[carries_offset + number]);
  mark_heads(offsets, share, at.start, n, fault + fault_offset, &scratch);
  scan_vectors(items, init, &scratch);
  store_share(out, items, share, at, carry, init, exclusive, first_exclusive, &scratch);
}

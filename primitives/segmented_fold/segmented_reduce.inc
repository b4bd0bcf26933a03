// Reduces segments with one read of each item. After `list_shares`, a group scans its share, and
// each of its offsets picks up the running total before it. The segment that a share's first offset
// ends may have begun earlier, so a last launch adds its carry.
//
// Barriers: those of segment_shares.inc. In reduce_shares one more orders the writes of the running
// totals before their reads.
#include "lockstep/segment_shares.inc"

typedef struct RunningTotals {
  VECTOR_ALIGNED ACC through[TILE];
} RunningTotals;

GROUP_KERNEL void reduce_shares(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL RESULT* out,
                                u64 out_offset, IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                                IN_GLOBAL const u32* firsts, u64 firsts_offset,
                                IN_GLOBAL u32* fault, u64 fault_offset, IN_GLOBAL ACC* tails,
                                u64 tails_offset, IN_GLOBAL ACC* fronts, u64 fronts_offset,
                                u32 offset_count, u64 n, ACC empty_result, u32 prefetch_shares,
                                u64 first_share) {
  GROUP_LOCAL ShareScratch scratch;
  GROUP_LOCAL RunningTotals running;
  allow_next_launch();
  await_previous_launch();
  offsets += offsets_offset;
  const u64 number = first_share + group_index();
  const Share share = share_at(firsts + firsts_offset, number, offset_count, n);
  const Share later = share_ahead(firsts + firsts_offset, number, prefetch_shares, offset_count, n);
  in += in_offset + share.first_item;
  const u32 start = (u32)((u64)in / T_BYTES % ALIGN);
  ACC items[ITEMS];
  load_places(in - start, start, start + share.item_count, items);
  prefetch_offsets(offsets, later);
  mark_heads(offsets, share, start, n, fault + fault_offset, &scratch);
  const ACC tail = scan_vectors(items, IDENTITY, &scratch);
  if (item_index() == 0) tails[tails_offset + number] = tail;

  if (has_offsets(share)) {
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < ROWS; ++row) {
      const u32 vector = row * WG + item_index();
      const u32 heads = heads_of(vector, &scratch);
      ACC total = scratch.vectors[row_slot(row)];
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) {
        total = OP((heads >> i & 1) != 0 ? IDENTITY : total, items[row * VECTOR + i]);
        running.through[vector * VECTOR + i] = total;
      }
    }
  }
  group_barrier();
  const u32 count = share.end_offset - share.first_offset;
  out += out_offset + share.first_offset - 1;
#pragma unroll 1
  for (u64 first = item_index(); first < count; first += OFFSET_ROWS * WG) {
    const OffsetRows rows = load_offsets(offsets, share, (u32)first);
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < OFFSET_ROWS; ++row) {
      const u32 own = (u32)first + row * WG;
      if (own >= count) break;
      const u32 last = (u32)(rows.offsets[row] - share.first_item - 1);
      const ACC total = last < share.item_count ? running.through[start + last] : IDENTITY;
      if (own == 0) {
        fronts[fronts_offset + number] = total;
      } else {
        out[own] = TO_RESULT(rows.offsets[row] == rows.previous[row] ? empty_result : total);
      }
    }
  }
}

// A share's front is the total of its items before its first offset.
GROUP_KERNEL void finish_fronts(IN_GLOBAL RESULT* out, u64 out_offset,
                                IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                                IN_GLOBAL const u32* firsts, u64 firsts_offset,
                                IN_GLOBAL const ACC* tails, u64 tails_offset,
                                IN_GLOBAL const ACC* fronts, u64 fronts_offset,
                                IN_GLOBAL ACC* carries, u64 carries_offset, u64 shares, u64 chunk,
                                ACC empty_result, u64 first_group) {
  GROUP_LOCAL StretchScratch scratch;
  await_previous_launch();
  offsets += offsets_offset;
  firsts += firsts_offset;
  carries += carries_offset;
  carry_through(offsets, firsts, tails + tails_offset, carries, shares, chunk, &scratch);
  // Each work-item reads only the carries that it wrote.
  const u64 end = min((group_index() + 1) * chunk, shares);
  for (u64 share = group_index() * chunk + item_index(); share < end; share += WG) {
    const u32 index = firsts[share];
    if (index == 0 || index == firsts[share + 1]) continue;
    const ACC total = OP(carries[share], fronts[fronts_offset + share]);
    out[out_offset + index - 1] =
        TO_RESULT(offsets[index] == offsets[index - 1] ? empty_result : total);
  }
}

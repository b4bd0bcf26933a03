// Scans segments with one read and one write of each item, after `list_shares`. It is the
// single-pass scan with shares for tiles. A share that has an offset knows its prefix at once,
// since nothing before that offset counts, so a look-back ends there.
//
// Barriers: those of segment_shares.inc and look_back.inc.
#include "lockstep/look_back.inc"
#include "lockstep/segmented_scan.inc"

// The running total before share `number`. A silent share's tail is added up from the input.
LOCKSTEP_FUNCTION ACC look_back_over_shares(IN_GLOBAL const T* in, IN_GLOBAL const OFFSET* offsets,
                                            IN_GLOBAL const u32* firsts, IN_GLOBAL u64* status,
                                            u64 number, u32 offset_count, u64 n, ACC init,
                                            IN_LOCAL WindowScratch* window,
                                            IN_LOCAL GroupScratch* scratch) {
  ACC carry = IDENTITY;
  u32 patience = PATIENCE;
  for (u64 end = number;;) {
    const Span span = watch_window(status, end, init, patience, window, scratch);
    carry = OP(span.value, carry);
    if (span.stop == AT_PREFIX) return carry;

    // With no silent share this adds nothing, which keeps its barriers out of a branch.
    const bool is_silent = span.stop != NO_STOP;
    end -= is_silent ? span.stop : WINDOW;
    const Share share = share_at(firsts, end, offset_count, n);
    carry = OP(total_from_input(in + share.first_item, tail_begin(share, offsets),
                                is_silent ? share.item_count : 0, scratch),
               carry);
    if (is_silent && has_offsets(share)) return OP(init, carry);
    if (is_silent) patience = 1;
  }
}

// Every `stall_period`-th group publishes nothing, as if it never ran. Tests use it; 0 is none.
GROUP_KERNEL void scan_shares(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                              u64 out_offset, IN_GLOBAL const OFFSET* offsets, u64 offsets_offset,
                              IN_GLOBAL const u32* firsts, u64 firsts_offset, IN_GLOBAL u32* fault,
                              u64 fault_offset, IN_GLOBAL u64* status, u64 status_offset,
                              u32 offset_count, u64 n, ACC init, u32 exclusive, ACC first_exclusive,
                              u32 prefetch_shares, u32 stall_period, u64 first_share) {
  GROUP_LOCAL ShareScratch scratch;
  GROUP_LOCAL WindowScratch window;
  await_previous_launch();
  in += in_offset;
  out += out_offset;
  offsets += offsets_offset;
  firsts += firsts_offset;
  status += status_offset;
  const u64 number = first_share + group_index();
  const Share share = share_at(firsts, number, offset_count, n);
  const Share later = share_ahead(firsts, number, prefetch_shares, offset_count, n);
  const Placement at = placement_of(share, offsets, out);
  ACC items[ITEMS];
  load_places(in + share.first_item - at.start, at.start, at.start + share.item_count, items);
  group_prefetch((IN_GLOBAL const u8*)(in + later.first_item), later.item_count * T_BYTES);
  prefetch_offsets(offsets, later);
  mark_heads(offsets, share, at.start, n, fault + fault_offset, &scratch);
  const ACC tail = scan_vectors(items, init, &scratch);

  const bool publishes =
      item_index() == 0 && (stall_period == 0 || (u32)number % stall_period != 0);
  if (publishes) publish(status, number, has_offsets(share) ? STATE_PREFIX : STATE_TOTAL, tail);
  const ACC carry = look_back_over_shares(in, offsets, firsts, status, number, offset_count, n,
                                          init, &window, &scratch.stretches.group);
  if (publishes && !has_offsets(share)) publish(status, number, STATE_PREFIX, OP(carry, tail));
  store_share(out, items, share, at, carry, init, exclusive, first_exclusive, &scratch);
}

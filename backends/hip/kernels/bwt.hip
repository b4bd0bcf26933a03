// The rounds of a Burrows-Wheeler transform, by prefix doubling on the suffixes that are still tied
// (Manber and Myers, 1993; Larsson and Sadakane, 2007). After each sort, a suffix whose word
// differs from both neighbours' is finished, and its byte is written. The others move to a shorter
// list, and are given new words: their group, the ranks of one or two suffixes further on, and
// their length. With two, the depth triples in a round.
//
// Suffixes stand in descending order, and each has the rank of its group's first. The short ones of
// a periodic group then leave from its end, and the rest keep their rank.
//
// `slots` says where each position of the list stands in the chunk. Sorting leaves it alone, since
// a group keeps its positions. In the first round the list is the whole chunk, and has no `slots`.
//
// The barriers are those of group_reduce and tile_scan.hip.
#include "lockstep/bwt_batch.hip"

// Marks the slot of a position that began a group in the round before.
#define BEGAN_GROUP 0x80000000u

// `padded` is the longest suffix whose word may hold padding. It is 0 after the first round.
struct Suffixes {
  const u64* words;
  const u32* slots;
  u32 count;
  u32 bits;
  u32 padded;
};

LOCKSTEP_FUNCTION u32 length_of(Suffixes list, u64 word) {
  return ~(u32)word & ((1u << list.bits) - 1);
}

LOCKSTEP_FUNCTION u32 slot_at(Suffixes list, u32 position) {
  return list.padded > 0 ? position : list.slots[position] & ~BEGAN_GROUP;
}

LOCKSTEP_FUNCTION bool begins_group(Suffixes list, u32 position) {
  const u32 at = min(position, list.count - 1);
  const u64 word = list.words[at];
  const u64 previous = list.words[at - min(at, 1u)];
  const bool is_apart = list.padded > 0
                            ? min(length_of(list, word), length_of(list, previous)) <= list.padded
                            : (list.slots[at] & BEGAN_GROUP) != 0;
  return is_apart || (word ^ previous) >> list.bits != 0 || position == 0 || position >= list.count;
}

// Sums the tied suffixes, and finds where the latest group began, above a bit that is set if one
// began there in the round before.
LOCKSTEP_FUNCTION ACC mark_at(Suffixes list, u32 position) {
  const bool begins = begins_group(list, position);
  const bool ends = begins_group(list, position + 1);
  const u32 began = list.padded > 0 ? 0 : list.slots[min(position, list.count - 1)] / BEGAN_GROUP;
  return pair_of(begins && ends ? 0 : 1, begins ? 2 * position + began : 0);
}

LOCKSTEP_FUNCTION BufferRange buffers_of_tile(Suffixes list, const u32* starts, u32 buffers,
                                              u32 tile) {
  return buffers_between(starts, buffers, slot_at(list, tile * TILE),
                         slot_at(list, min((tile + 1) * TILE, list.count) - 1));
}

GROUP_KERNEL void finish_untied(const u64* words, u64 words_offset, const u32* slots,
                                u64 slots_offset, const u32* starts, u64 starts_offset, ACC* totals,
                                u64 totals_offset, const u8* in, u64 in_offset, u8* out,
                                u64 out_offset, u32* primary, u64 primary_offset, u64 stride,
                                u64 out_stride, u32 buffers, u32 count, u32 bits, u32 padded,
                                u64 first_group) {
  __shared__ GroupScratch scratch;
  const Suffixes list = {words + words_offset, slots + slots_offset, count, bits, padded};
  starts += starts_offset;
  const u32 tile = (u32)(first_group + group_index());
  const u32 first = tile * TILE + item_index();
  ACC total = IDENTITY;
  u32 tied = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const ACC mark = mark_at(list, first + held * WG);
    total = OP(total, mark);
    tied |= sum_of(mark) << held;
  }
  const BufferRange range = buffers_of_tile(list, starts, buffers, tile);
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    if (position >= count || (tied >> held & 1) != 0) continue;
    const u32 slot = slot_at(list, position);
    const u32 buffer = buffer_of(starts, slot, range);
    const u32 row = starts[buffer + 1] - 1 - slot;
    const u32 begin =
        starts[buffer + 1] - starts[buffer] - 1 - length_of(list, list.words[position]);
    out[out_offset + buffer * out_stride + row] =
        begin > 0 ? in[in_offset + buffer * stride + begin - 1] : (u8)0;
    if (begin == 0) primary[primary_offset + buffer] = row;
  }
  total = group_reduce(total, &scratch);
  if (item_index() == 0) totals[totals_offset + tile] = total;
}

// The sum of the tiles that hold positions [begin, end), from their inclusive scan.
LOCKSTEP_FUNCTION u32 sum_around(const ACC* totals, u32 begin, u32 end) {
  return sum_of(totals[(end - 1) / TILE]) - (begin < TILE ? 0 : sum_of(totals[begin / TILE - 1]));
}

// Gives each suffix the rank of its group's first, and lists the tied ones in `kept`, as the
// position of their group above their length. `totals` has been scanned.
GROUP_KERNEL void keep_tied(const u64* words, u64 words_offset, const u32* slots, u64 slots_offset,
                            const u32* starts, u64 starts_offset, const ACC* totals,
                            u64 totals_offset, u32* ranks, u64 ranks_offset, u64* kept,
                            u64 kept_offset, u32* kept_slots, u64 kept_slots_offset, u32 buffers,
                            u32 count, u32 bits, u32 padded, u64 first_group) {
  __shared__ TileScratch scratch;
  const Suffixes list = {words + words_offset, slots + slots_offset, count, bits, padded};
  starts += starts_offset;
  totals += totals_offset;
  const u32 tile = (u32)(first_group + group_index());
  const u32 first = tile * TILE + item_index();
  const BufferRange range = buffers_of_tile(list, starts, buffers, tile);
  // On random data nearly every buffer is finished by now, and needs no ranks.
  if (padded > 0 && sum_around(totals, starts[range.first], starts[range.last + 1]) == 0) return;

  ACC marks[ITEMS];
  u32 tied = 0;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    marks[held] = mark_at(list, first + held * WG);
    tied |= sum_of(marks[held]) << held;
  }
  spread_runs(scan_runs(marks, &scratch).before, &scratch);
  finish_tile(marks, tile == 0 ? IDENTITY : totals[tile - 1], false, &scratch);
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    if (position >= count) continue;
    const u32 slot = slot_at(list, position);
    const u32 start = starts[buffer_of(starts, slot, range)];
    const u32 length = length_of(list, list.words[position]);
    const u32 in_group = position - maximum_of(marks[held]) / 2;
    const bool has_new_rank = maximum_of(marks[held]) % 2 == 0;
    if (has_new_rank) ranks[ranks_offset + start + length] = slot - in_group - start;
    if ((tied >> held & 1) == 0) continue;
    const u32 to = sum_of(marks[held]) - 1;
    kept[kept_offset + to] = (u64)(to - in_group) << 32 | length;
    kept_slots[kept_slots_offset + to] = in_group == 0 ? slot | BEGAN_GROUP : slot;
  }
}

// The rank of the suffix `depth` bytes on and, where a word has room, of the one twice as far. A
// suffix that is too short for the second has no ties in the first.
LOCKSTEP_FUNCTION u64 ranks_after(const u32* ranks, u32 length, u32 bits, u32 depth) {
  const u64 nearer = ranks[length - depth];
  return bits > TRIPLING_BITS ? nearer : nearer << bits | ranks[length - min(length, 2 * depth)];
}

// The groups that begin in one window of WINDOW positions are sorted together, so a word needs only
// its group's place in the window, and halved, since no group is of one. A tile's total says
// whether any of its words is out of order.
GROUP_KERNEL void rank_words(const u64* kept, u64 kept_offset, const u32* slots, u64 slots_offset,
                             const u32* starts, u64 starts_offset, ACC* totals, u64 totals_offset,
                             const u32* ranks, u64 ranks_offset, u64* words, u64 words_offset,
                             u32 buffers, u32 count, u32 bits, u32 depth, u64 first_group) {
  __shared__ GroupScratch scratch;
  const Suffixes list = {kept + kept_offset, slots + slots_offset, count, bits, 0};
  starts += starts_offset;
  ranks += ranks_offset;
  const u32 tile = (u32)(first_group + group_index());
  const u32 first = tile * TILE + item_index();
  u64 entries[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    entries[held] = list.words[min(first + held * WG, count - 1)];
  const BufferRange range = buffers_of_tile(list, starts, buffers, tile);
  u32 own_starts[ITEMS];
  u64 keys[ITEMS];
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 slot =
        range.first < range.last ? slot_at(list, min(first + held * WG, count - 1)) : 0;
    own_starts[held] = starts[buffer_of(starts, slot, range)];
  }
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    keys[held] = ranks_after(ranks + own_starts[held], (u32)entries[held], bits, depth);
  }
  u32 descents = 0;
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    const u32 group = (u32)(entries[held] >> 32);
    // A shuffle is cheaper than looking the neighbour's ranks up again, unless it is emulated.
    u64 before = NATIVE ? shuffle_up(keys[held], 1, &scratch) : 0;
    if (position >= count) continue;
    const u64 place = (u64)(group % WINDOW / 2) << (bits > TRIPLING_BITS ? bits : 2 * bits);
    words[words_offset + position] =
        (place | keys[held]) << bits | (~(u32)entries[held] & ((1u << bits) - 1));
    if (position == group) continue;
    if (!NATIVE || lane_index() == 0)
      before = ranks_after(ranks + own_starts[held], (u32)list.words[position - 1], bits, depth);
    descents |= before > keys[held] ? 1 : 0;
  }
  const ACC total = group_reduce(pair_of(0, descents), &scratch);
  if (item_index() == 0) totals[totals_offset + tile] = pair_of(maximum_of(total), 0);
}

LOCKSTEP_FUNCTION u32 first_group_from(const u64* kept, u32 count, u32 position) {
  u32 least = min(position, count);
  while (least < count) {
    const u32 guess = (least + count) / 2;
    if ((u32)(kept[guess] >> 32) < position) {
      least = guess + 1;
    } else {
      count = guess;
    }
  }
  return least;
}

// A window that is in order already, as those of runs and periodic text often are, is not sorted.
GROUP_KERNEL void list_windows(const u64* kept, u64 kept_offset, const ACC* totals,
                               u64 totals_offset, u64* ranges, u64 ranges_offset, u32 count,
                               u64 first_group) {
  const u64 window = (first_group + group_index()) * WG + item_index();
  if (window * WINDOW >= count) return;
  const u32 begin = first_group_from(kept + kept_offset, count, (u32)window * WINDOW);
  const u32 end = first_group_from(kept + kept_offset, count, (u32)(window + 1) * WINDOW);
  const bool needs_sort = begin < end && sum_around(totals + totals_offset, begin, end) > 0;
  ranges[ranges_offset + 2 * window] = begin;
  ranges[ranges_offset + 2 * window + 1] = needs_sort ? end - begin : 0;
}

// The half of a round of bwt.inc that follows the sort: writes the bytes of the finished suffixes,
// and ranks and lists the tied ones. Repetitive data has groups of many tiles, and a tile inside
// one needs no marks and no scan.
//
// `slots` says where each position of the list stands in the chunk. Sorting leaves it alone, since
// a group keeps its positions. In the first round the list is the whole chunk, and its `slots`
// hold only marks, if it has any.
//
// Barriers: those of group_reduce and tile_scan.inc, and one in finish_untied that orders the write
// of `is_inside` before its reads.
#pragma once
#include "lockstep/bwt_batch.inc"

// Marks the slot of a position that began a group in the round before.
#define BEGAN_GROUP 0x80000000u

// `padded` is the longest suffix whose word may hold padding. It is 0 after the first round.
typedef struct Suffixes {
  IN_GLOBAL const u64* words;
  IN_GLOBAL const u32* slots;
  u32 count;
  u32 bits;
  u32 padded;
  u32 has_marks;
} Suffixes;

LOCKSTEP_FUNCTION u32 length_of(Suffixes list, u64 word) {
  return ~(u32)word & ((1u << list.bits) - 1);
}

LOCKSTEP_FUNCTION u32 slot_at(Suffixes list, u32 position) {
  return list.padded > 0 ? position : list.slots[position] & ~BEGAN_GROUP;
}

LOCKSTEP_FUNCTION bool begins_group(Suffixes list, u32 position) {
  const u32 at = min(position, list.count - 1);
  const u64 word = load64_once(list.words + at);
  const u64 previous = load64_once(list.words + at - min(at, 1u));
  // A batch's first round never has marks, and is faster for knowing that.
  const bool has_marks = IS_LONE ? list.has_marks != 0 : list.padded == 0;
  const bool is_apart =
      (list.padded > 0 && min(length_of(list, word), length_of(list, previous)) <= list.padded) ||
      (has_marks && (load32_once(list.slots + at) & BEGAN_GROUP) != 0);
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

LOCKSTEP_FUNCTION bool has_new_rank(ACC marks) { return maximum_of(marks) % 2 == 0; }

LOCKSTEP_FUNCTION BufferRange buffers_of_tile(Suffixes list, IN_GLOBAL const u32* starts,
                                              u32 buffers, u32 tile) {
  return buffers_between(starts, buffers, slot_at(list, tile * TILE),
                         slot_at(list, min((tile + 1) * TILE, list.count) - 1));
}

// Whether a whole tile ties with the position before it. `latest_group` is where the tile's last
// group began before the sort, which left that group in order, so its two ends decide.
LOCKSTEP_FUNCTION bool is_inside_group(Suffixes list, u32 tile, u32 latest_group) {
  const u32 begin = tile * TILE;
  const u64 before = list.words[begin - min(begin, 1u)];
  const u64 last = list.words[min(begin + TILE, list.count) - 1];
  return (before ^ last) >> list.bits == 0 && latest_group < begin && begin + TILE <= list.count;
}

GROUP_KERNEL void finish_untied(IN_GLOBAL const u64* words, u64 words_offset,
                                IN_GLOBAL const u32* slots, u64 slots_offset,
                                IN_GLOBAL const u32* starts, u64 starts_offset,
                                IN_GLOBAL ACC* totals, u64 totals_offset, IN_GLOBAL const u8* in,
                                u64 in_offset, IN_GLOBAL u8* out, u64 out_offset,
                                IN_GLOBAL u32* primary, u64 primary_offset, u64 stride,
                                u64 out_stride, u32 buffers, u32 count, u32 bits, u32 padded,
                                u32 has_marks, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u32 is_inside;
  const Suffixes list = {
      words + words_offset, slots + slots_offset, count, bits, padded, has_marks};
  starts += starts_offset;
  totals += totals_offset;
  const u32 tile = (u32)(first_group + group_index());
  if (item_index() == 0) {
    is_inside = padded == 0 && is_inside_group(list, tile, maximum_of(totals[tile]));
    if (is_inside) totals[tile] = pair_of(TILE, 0);
  }
  group_barrier();
  if (is_inside) return;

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
  if (item_index() == 0) totals[tile] = total;
  end_with_early_return();
}

// The sum of the tiles that hold positions [begin, end), from their inclusive scan.
LOCKSTEP_FUNCTION u32 sum_around(IN_GLOBAL const ACC* totals, u32 begin, u32 end) {
  return sum_of(totals[(end - 1) / TILE]) - (begin < TILE ? 0 : sum_of(totals[begin / TILE - 1]));
}

// What keep_tied does for a tile inside a group, given the total of the tiles before.
LOCKSTEP_FUNCTION void keep_whole_tile(Suffixes list, IN_GLOBAL const u32* starts, u32 buffers,
                                       u32 tile, ACC before, IN_GLOBAL u32* ranks,
                                       IN_GLOBAL u64* kept) {
  u32 lengths[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    lengths[held] = length_of(list, list.words[tile * TILE + held * WG + item_index()]);
  const u32 in_group = tile * TILE - maximum_of(before) / 2;
  const u32 slot = slot_at(list, tile * TILE);
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 in_tile = held * WG + item_index();
    kept[sum_of(before) + in_tile] = (u64)(sum_of(before) - in_group) << 32 | lengths[held];
  }
  if (!has_new_rank(before)) return;
  const u32 start = starts[buffers_between(starts, buffers, slot, slot).first];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) ranks[start + lengths[held]] = slot - in_group - start;
}

// Gives each suffix the rank of its group's first, and lists the `tied` ones in `kept`. Above
// its length, a group's first has its marked slot, and the others the first's position. `totals`
// has been scanned.
GROUP_KERNEL void keep_tied(IN_GLOBAL const u64* words, u64 words_offset,
                            IN_GLOBAL const u32* slots, u64 slots_offset,
                            IN_GLOBAL const u32* starts, u64 starts_offset,
                            IN_GLOBAL const ACC* totals, u64 totals_offset, IN_GLOBAL u32* ranks,
                            u64 ranks_offset, IN_GLOBAL u64* kept, u64 kept_offset,
                            IN_GLOBAL u32* tied_count, u64 tied_count_offset, u32 buffers,
                            u32 count, u32 bits, u32 padded, u32 has_marks, u64 first_group) {
  GROUP_LOCAL TileScratch scratch;
  const Suffixes list = {
      words + words_offset, slots + slots_offset, count, bits, padded, has_marks};
  starts += starts_offset;
  totals += totals_offset;
  ranks += ranks_offset;
  kept += kept_offset;
  const u32 tile = (u32)(first_group + group_index());
  if (item_index() == 0 && (tile + 1) * TILE >= count)
    tied_count[tied_count_offset] = sum_of(totals[tile]);
  const ACC before = tile == 0 ? IDENTITY : totals[tile - 1];
  if (tile > 0 && totals[tile] == before + pair_of(TILE, 0)) {
    keep_whole_tile(list, starts, buffers, tile, before, ranks, kept);
    return;
  }
  const BufferRange range = buffers_of_tile(list, starts, buffers, tile);
  // On random data nearly every buffer is finished by now, and needs no ranks.
  if (padded > 0 && sum_around(totals, starts[range.first], starts[range.last + 1]) == 0) return;

  const u32 first = tile * TILE + item_index();
  ACC marks[ITEMS];
  u32 tied = 0;
  // Loaded here, since no load could overtake the stores below.
  u32 own_slots[ITEMS];
  u32 lengths[ITEMS];
  const u32 first_start = starts[range.first];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    marks[held] = mark_at(list, position);
    tied |= sum_of(marks[held]) << held;
    own_slots[held] = slot_at(list, min(position, count - 1));
    lengths[held] = length_of(list, load64_once(list.words + min(position, count - 1)));
  }
  spread_runs(scan_runs(marks, &scratch).before, &scratch);
  finish_tile(marks, before, false, &scratch);
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    if (position >= count) continue;
    const u32 slot = own_slots[held];
    const u32 start =
        range.first < range.last ? starts[buffer_of(starts, slot, range)] : first_start;
    const u32 in_group = position - maximum_of(marks[held]) / 2;
    if (has_new_rank(marks[held])) ranks[start + lengths[held]] = slot - in_group - start;
    if ((tied >> held & 1) == 0) continue;
    const u32 to = sum_of(marks[held]) - 1;
    store64_once(kept + to,
                 (u64)(in_group == 0 ? slot | BEGAN_GROUP : to - in_group) << 32 | lengths[held]);
  }
  end_with_early_return();
}

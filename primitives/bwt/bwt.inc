// The rounds of a Burrows-Wheeler transform, by prefix doubling on the suffixes that are still tied
// (Manber and Myers, 1993; Larsson and Sadakane, 2007). After each sort, a suffix whose word
// differs from both neighbours' is finished, and its byte is written. The others move to a shorter
// list, and are given new words: their group, the ranks of one or two suffixes further on, and
// their length. With two, the depth triples in a round.
//
// Suffixes stand in descending order, and each has the rank of its group's first. The short ones of
// a periodic group then leave from its end, and the rest keep their rank.
//
// Barriers: that of group_reduce, and one in rank_words that orders the writes of `keys_before`
// before their reads.
#include "lockstep/bwt_lone.inc"

LOCKSTEP_FUNCTION u32 ranks_per_word(u32 bits) { return bits > TRIPLING_BITS ? 1 : 2; }

// The rank of the suffix `depth` bytes on and, where a word has room, of the one twice as far. A
// suffix that is too short for the second has no ties in the first.
LOCKSTEP_FUNCTION u64 ranks_after(IN_GLOBAL const u32* ranks, u32 length, u32 bits, u32 depth) {
  const u64 nearer = ranks[length - depth];
  return ranks_per_word(bits) == 1 ? nearer
                                   : nearer << bits | ranks[length - min(length, 2 * depth)];
}

// Where the group of this entry of `kept` begins.
LOCKSTEP_FUNCTION u32 group_of(u64 entry, u32 position) {
  return (u32)(entry >> 32) >= BEGAN_GROUP ? position : (u32)(entry >> 32);
}

LOCKSTEP_FUNCTION u32 slot_of(IN_GLOBAL const u64* kept, u64 entry, u32 position) {
  const u32 group = group_of(entry, position);
  return (u32)(kept[group] >> 32) - BEGAN_GROUP + position - group;
}

// The groups that begin in one window of WINDOW positions are sorted together, so a word needs only
// its group's place in the window, and halved, since no group is of one. A tile's total says
// whether any of its words is out of order, and where its last group begins. There may be more
// groups than tiles.
GROUP_KERNEL void rank_words(IN_GLOBAL const u64* kept, u64 kept_offset,
                             IN_GLOBAL const u32* tied_count, u64 tied_count_offset,
                             IN_GLOBAL u32* slots, u64 slots_offset, IN_GLOBAL const u32* starts,
                             u64 starts_offset, IN_GLOBAL ACC* totals, u64 totals_offset,
                             IN_GLOBAL const u32* ranks, u64 ranks_offset, IN_GLOBAL u64* words,
                             u64 words_offset, u32 buffers, u32 bits, u32 depth, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u64 keys_before[TILE];
  const u32 count = tied_count[tied_count_offset];
  const u32 tile = (u32)(first_group + group_index());
  if (tile * TILE >= count) return;
  kept += kept_offset;
  const Suffixes list = {kept, slots + slots_offset, count, bits, 0, 1};
  starts += starts_offset;
  ranks += ranks_offset;
  const u32 first = tile * TILE + item_index();
  const u32 last = min((tile + 1) * TILE, count) - 1;
  u64 entries[ITEMS];
  u32 groups[ITEMS];
  u32 own_slots[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) entries[held] = kept[min(first + held * WG, last)];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    groups[held] = group_of(entries[held], min(first + held * WG, last));
    own_slots[held] = slot_of(kept, entries[held], min(first + held * WG, last));
  }
  BufferRange range = {0, 0};
  if (buffers > 1)
    range = buffers_between(starts, buffers, slot_of(kept, kept[tile * TILE], tile * TILE),
                            slot_of(kept, kept[last], last));
  u32 own_starts[ITEMS];
  u64 keys[ITEMS];
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held)
    own_starts[held] = starts[buffer_of(starts, own_slots[held], range)];
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    keys[held] = ranks_after(ranks + own_starts[held], (u32)entries[held], bits, depth);
  }
  if (item_index() == 0 && first > groups[0])
    keys_before[0] = ranks_after(ranks + own_starts[0], (u32)list.words[first - 1], bits, depth);
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 in_tile = held * WG + item_index();
    if (in_tile + 1 < TILE) keys_before[in_tile + 1] = keys[held];
    const u64 place = (u64)(groups[held] % WINDOW / 2) << ranks_per_word(bits) * bits;
    // A word holds its length inverted, so length_of also puts one in.
    const u64 word = (place | keys[held]) << bits | length_of(list, entries[held]);
    const u32 position = first + held * WG;
    if (position >= count) continue;
    words[words_offset + position] = word;
    slots[slots_offset + position] = own_slots[held] | (position == groups[held] ? BEGAN_GROUP : 0);
  }
  group_barrier();
  u32 descents = 0;
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    if (position >= count || position == groups[held]) continue;
    descents |= keys_before[held * WG + item_index()] > keys[held] ? 1 : 0;
  }
  const ACC total = group_reduce(pair_of(0, descents), &scratch);
  if (item_index() == WG - 1)
    totals[totals_offset + tile] = pair_of(maximum_of(total), groups[ITEMS - 1]);
  end_with_early_return();
}

LOCKSTEP_FUNCTION u32 first_group_from(IN_GLOBAL const u64* kept, u32 count, u32 position) {
  u32 least = min(position, count);
  // Most groups are short, so the guesses start near.
  for (u32 reach = 1; least < count; reach = min(4 * reach, count - least)) {
    const u32 guess = least + min(reach, count - least) / 2;
    if (group_of(kept[guess], guess) < position) {
      least = guess + 1;
    } else {
      count = guess;
    }
  }
  return least;
}

// A window that is in order already, as those of runs and periodic text often are, is not sorted.
// Those beyond the list are empty, at its end.
GROUP_KERNEL void list_windows(IN_GLOBAL const u64* kept, u64 kept_offset,
                               IN_GLOBAL const u32* tied_count, u64 tied_count_offset,
                               IN_GLOBAL const ACC* totals, u64 totals_offset,
                               IN_GLOBAL u64* ranges, u64 ranges_offset, u32 windows,
                               u64 first_group) {
  const u64 window = (first_group + group_index()) * WG + item_index();
  if (window >= windows) return;
  const u32 count = tied_count[tied_count_offset];
  const u32 begin = first_group_from(kept + kept_offset, count, (u32)window * WINDOW);
  const u32 end = first_group_from(kept + kept_offset, count, (u32)(window + 1) * WINDOW);
  const bool needs_sort = begin < end && sum_around(totals + totals_offset, begin, end) > 0;
  ranges[ranges_offset + 2 * window] = begin;
  ranges[ranges_offset + 2 * window + 1] = needs_sort ? end - begin : 0;
}

// The first sort of a lone buffer, which is a stable radix sort. For text, its passes cost less
// than a round of doubling would, so the suffixes are sorted on their second few bytes, and then on
// their first.
//
// Barriers: that of group_reduce.
#pragma once
#include "lockstep/bwt_ties.inc"

// Does as plan_chunk, and counts the equal pairs among SAMPLED_PAIRS pairs of bytes.
GROUP_KERNEL void plan_lone(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u32* sizes,
                            u64 sizes_offset, IN_GLOBAL u32* starts, u64 starts_offset,
                            IN_GLOBAL u32* chunk, u64 chunk_offset, u32 most, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  const u32 largest = min(sizes[sizes_offset], most + 1);
  const u64 size = min(largest, most);
  u32 equal = 0;
  for (u32 pair = item_index(); pair < SAMPLED_PAIRS && size > 0; pair += WG)
    equal += in[in_offset + size * pair / SAMPLED_PAIRS] ==
                     in[in_offset + (size * (pair * 0x9e3779b1u) >> 32)]
                 ? 1
                 : 0;
  const ACC total = group_reduce(pair_of(equal, 0), &scratch);
  if (item_index() != 0) return;
  starts[starts_offset] = 0;
  starts[starts_offset + 1] = largest + 1;
  chunk[chunk_offset] = 1;
  chunk[chunk_offset + 1] = largest + 1;
  chunk[chunk_offset + 2] = largest;
  chunk[chunk_offset + 3] = sum_of(total);
}

LOCKSTEP_FUNCTION u32 reverse_bytes(u32 word) {
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

// As word_of_suffix, for lanes whose suffixes lie far apart, so that every load is slow. Away from
// the ends of the text, one or two aligned words hold all the bytes.
LOCKSTEP_FUNCTION u64 gather_word(IN_GLOBAL const u8* text, u32 size, u32 length, u32 skipped,
                                  u32 unused_bits) {
  IN_GLOBAL const u8* suffix = text + (size - length);
  if (size - length < 8 || length < skipped + 16)
    return word_of_suffix(suffix, length, skipped, unused_bits);
  const u32 shift = (u32)((size_t)(suffix + skipped) % 8) * 8;
  IN_GLOBAL const u64* aligned = (IN_GLOBAL const u64*)(suffix + skipped - shift / 8);
  const u64 later = shift > unused_bits ? aligned[1] << (64 - shift) : 0;
  const u64 bytes = aligned[0] >> shift | later;
  return word_of_bytes(reverse_bytes((u32)bytes), reverse_bytes((u32)(bytes >> 32)), length,
                       unused_bits);
}

// Gives each suffix the word of its bytes from `skipped` on. If those are its second few, `slots`
// gets the marks of the groups that the first few make.
GROUP_KERNEL void remake_words(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u64* words,
                               u64 words_offset, IN_GLOBAL u64* remade, u64 remade_offset,
                               IN_GLOBAL u32* slots, u64 slots_offset, u32 count, u32 bits,
                               u32 unused_bits, u32 skipped, u64 first_group) {
  const Suffixes list = {words + words_offset, slots + slots_offset, count, bits, 0, 0};
  const u32 first = (u32)(first_group + group_index()) * TILE + item_index();
  u64 own[ITEMS];
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 length = length_of(list, list.words[min(first + held * WG, count - 1)]);
    own[held] = gather_word(in + in_offset, count - 1, length, skipped, unused_bits);
  }
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 position = first + held * WG;
    if (position >= count) continue;
    remade[remade_offset + position] = own[held];
    if (skipped > 0)
      slots[slots_offset + position] =
          (list.words[position] ^ list.words[position - min(position, 1u)]) >> bits != 0
              ? BEGAN_GROUP
              : 0;
  }
}

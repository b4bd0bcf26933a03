// The start of a Burrows-Wheeler transform: lays buffers end to end as a chunk, with one slot for
// each suffix, and gives each suffix a word to be sorted. A suffix is named by its length, in the
// word's low `bits`. Above that stand its first bytes, padded with zeros, so that where the padding
// ties with real zeros the shorter suffix is the smaller, as the sentinel demands. The whole word
// is then inverted, for a descending order.
//
// ACC is a pair: a sum that saturates in its high half, and a maximum in its low one.
//
// Barriers: those of group_scan, and in plan_chunk one that frees the scratch for the next step.
#pragma once
#include "lockstep/tile_scan.inc"

LOCKSTEP_FUNCTION ACC pair_of(u32 summed, u32 maximised) { return (u64)summed << 32 | maximised; }
LOCKSTEP_FUNCTION u32 sum_of(ACC pair) { return (u32)(pair >> 32); }
LOCKSTEP_FUNCTION u32 maximum_of(ACC pair) { return (u32)pair; }

// Buffers `first` to `last` of the chunk, both included.
typedef struct BufferRange {
  u32 first;
  u32 last;
} BufferRange;

LOCKSTEP_FUNCTION u32 buffer_of(IN_GLOBAL const u32* starts, u32 slot, BufferRange range) {
  while (range.first < range.last) {
    const u32 guess = (range.first + range.last + 1) / 2;
    if (starts[guess] <= slot) {
      range.first = guess;
    } else {
      range.last = guess - 1;
    }
  }
  return range.first;
}

// A tile lies in few buffers, so each of its items has little left to search.
LOCKSTEP_FUNCTION BufferRange buffers_between(IN_GLOBAL const u32* starts, u32 buffers,
                                              u32 first_slot, u32 last_slot) {
  BufferRange range;
  range.first = 0;
  range.last = buffers - 1;
  range.first = buffer_of(starts, first_slot, range);
  range.last =
      last_slot < starts[range.first + 1] ? range.first : buffer_of(starts, last_slot, range);
  return range;
}

// One group takes as many buffers as have room in `capacity` slots. `chunk` gets their number,
// their slots and their largest size. A size beyond `most` counts as most + 1, for the host to see.
GROUP_KERNEL void plan_chunk(IN_GLOBAL const u32* sizes, u64 sizes_offset, IN_GLOBAL u32* starts,
                             u64 starts_offset, IN_GLOBAL u64* ranges, u64 ranges_offset,
                             IN_GLOBAL u32* chunk, u64 chunk_offset, u32 buffers, u32 capacity,
                             u32 most, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  sizes += sizes_offset;
  starts += starts_offset;
  ACC carry = IDENTITY;
  for (u32 step = 0; step < buffers && sum_of(carry) <= capacity; step += WG) {
    const u32 buffer = step + item_index();
    const u32 size = buffer < buffers ? min(sizes[buffer], most + 1) : 0;
    const GroupScan scan = group_scan(pair_of(size + 1, size), &scratch);
    const ACC through = OP(OP(carry, scan.before), pair_of(size + 1, size));
    const u32 end = sum_of(through);
    if (buffer < buffers && end <= capacity) {
      starts[buffer] = end - size - 1;
      ranges[ranges_offset + 2 * (u64)buffer] = end - size - 1;
      ranges[ranges_offset + 2 * (u64)buffer + 1] = size + 1;
      if (buffer + 1 == buffers || end + min(sizes[buffer + 1], most + 1) >= capacity) {
        starts[buffer + 1] = end;
        chunk[chunk_offset] = buffer + 1;
        chunk[chunk_offset + 1] = end;
        chunk[chunk_offset + 2] = maximum_of(through);
      }
    }
    carry = OP(carry, scan.total);
    group_barrier();
  }
}

LOCKSTEP_FUNCTION u64 word_of_bytes(u32 high, u32 low, u32 length, u32 unused_bits) {
  return ~((u64)high << 32 | (u64)low >> unused_bits << unused_bits | length);
}

// Of its bytes from `skipped` on. At least 8 bits are unused, so seven bytes fill the rest.
LOCKSTEP_FUNCTION u64 word_of_suffix(IN_GLOBAL const u8* suffix, u32 length, u32 skipped,
                                     u32 unused_bits) {
  u32 high = 0;
  u32 low = 0;
  LOCKSTEP_UNROLL
  for (u32 i = 0; i < 4; ++i) {
    if (skipped + i < length) high |= (u32)suffix[skipped + i] << (24 - 8 * i);
    if (i < 3 && skipped + i + 4 < length && 32 - 8 * i > unused_bits)
      low |= (u32)suffix[skipped + i + 4] << (24 - 8 * i);
  }
  return word_of_bytes(high, low, length, unused_bits);
}

GROUP_KERNEL void make_words(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u32* starts,
                             u64 starts_offset, IN_GLOBAL u64* words, u64 words_offset, u64 stride,
                             u32 buffers, u32 count, u32 unused_bits, u32 skipped,
                             u64 first_group) {
  starts += starts_offset;
  const u32 first = (u32)(first_group + group_index()) * TILE;
  const u32 end = min(first + TILE, count);
  const BufferRange range = buffers_between(starts, buffers, first, end - 1);
  for (u32 slot = first + item_index(); slot < end; slot += WG) {
    const u32 buffer = buffer_of(starts, slot, range);
    const u32 length = starts[buffer + 1] - 1 - slot;
    IN_GLOBAL const u8* suffix = in + in_offset + buffer * stride + (slot - starts[buffer]);
    words[words_offset + slot] = word_of_suffix(suffix, length, IS_LONE ? skipped : 0, unused_bits);
  }
}

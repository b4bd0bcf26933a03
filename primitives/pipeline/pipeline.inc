// The pipeline's own steps: the generator, the digest, and the bookkeeping between the primitives.
// reference/pipeline.hpp defines the first two. Buffers are whole u64 words apart, and `shares`
// groups work on each. The barriers are those of group_reduce.
#include "lockstep/group.inc"

#define DIGEST_WORDS 4

// Value `index` of the SplitMix64 sequence (Steele, Lea and Flood, 2014).
LOCKSTEP_FUNCTION u64 random_at(u64 seed, u64 index) {
  u64 mixed = seed + (index + 1) * 0x9e3779b97f4a7c15ul;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ul;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebul;
  return mixed ^ mixed >> 31;
}

// Records carry an id's position in the input, which is where its results go.
GROUP_KERNEL void start_records(IN_GLOBAL const u32* ids, u64 ids_offset, IN_GLOBAL u32* positions,
                                u64 positions_offset, IN_GLOBAL u32* sizes, u64 sizes_offset,
                                IN_GLOBAL u64* digests, u64 digests_offset, u32 first, u32 count,
                                u32 size, u64 first_group) {
  const u64 record = (first_group + group_index()) * WG + item_index();
  if (record >= count) return;
  positions[positions_offset + record] = first + (u32)record;
  sizes[sizes_offset + record] = size;
  for (u32 word = 0; word < DIGEST_WORDS; ++word) {
    digests[digests_offset + record * DIGEST_WORDS + word] =
        word == 0 ? ids[ids_offset + first + record] : 0;
  }
}

GROUP_KERNEL void generate_buffers(IN_GLOBAL const u64* digests, u64 digests_offset,
                                   IN_GLOBAL const u32* sizes, u64 sizes_offset,
                                   IN_GLOBAL u64* words, u64 words_offset, u64 stride, u32 shares,
                                   u64 first_group) {
  const u64 group = first_group + group_index();
  const u64 buffer = group / shares;
  u64 seed = 0;
  for (u32 word = 0; word < DIGEST_WORDS; ++word) {
    seed = random_at(seed ^ digests[digests_offset + buffer * DIGEST_WORDS + word], word);
  }
  const u32 count = (sizes[sizes_offset + buffer] + 7) / 8;
  for (u32 index = (u32)(group % shares) * WG + item_index(); index < count; index += shares * WG) {
    words[words_offset + buffer * stride + index] = random_at(seed, index);
  }
}

// A transform is one byte longer than its buffer.
GROUP_KERNEL void sum_buffers(IN_GLOBAL const u64* words, u64 words_offset,
                              IN_GLOBAL const u32* sizes, u64 sizes_offset, IN_GLOBAL u64* sums,
                              u64 sums_offset, u64 stride, u32 shares, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  const u64 group = first_group + group_index();
  const u64 buffer = group / shares;
  const u32 last = sizes[sizes_offset + buffer];
  u64 sum = 0;
  for (u32 index = (u32)(group % shares) * WG + item_index(); index <= last / 8;
       index += shares * WG) {
    const u64 mask = index < last / 8 ? ~(u64)0 : ~(u64)0 >> (56 - last % 8 * 8);
    sum += random_at(words[words_offset + buffer * stride + index] & mask, index);
  }
  sum = group_reduce(sum, &scratch);
  if (item_index() == 0) sums[sums_offset + group] = sum;
}

GROUP_KERNEL void finish_digests(IN_GLOBAL const u64* sums, u64 sums_offset,
                                 IN_GLOBAL const u32* sizes, u64 sizes_offset,
                                 IN_GLOBAL const u32* primary, u64 primary_offset,
                                 IN_GLOBAL u64* digests, u64 digests_offset, u32 count, u32 shares,
                                 u64 first_group) {
  const u64 buffer = (first_group + group_index()) * WG + item_index();
  if (buffer >= count) return;
  u64 sum = random_at(sizes[sizes_offset + buffer], primary[primary_offset + buffer]);
  for (u32 share = 0; share < shares; ++share) sum += sums[sums_offset + buffer * shares + share];
  for (u32 word = 0; word < DIGEST_WORDS; ++word) {
    digests[digests_offset + buffer * DIGEST_WORDS + word] = random_at(sum, word);
  }
}

// `candidates` starts as all ones, and gets the ids that match, for a select to gather.
GROUP_KERNEL void record_survivors(IN_GLOBAL const u32* ids, u64 ids_offset,
                                   IN_GLOBAL const u32* positions, u64 positions_offset,
                                   IN_GLOBAL const u32* sizes, u64 sizes_offset,
                                   IN_GLOBAL const u64* digests, u64 digests_offset,
                                   IN_GLOBAL u32* final_sizes, u64 final_sizes_offset,
                                   IN_GLOBAL u64* final_digests, u64 final_digests_offset,
                                   IN_GLOBAL u64* candidates, u64 candidates_offset, u32 count,
                                   u64 target, u64 first_group) {
  const u64 record = (first_group + group_index()) * WG + item_index();
  if (record >= count) return;
  const u64 position = positions[positions_offset + record];
  digests += digests_offset + record * DIGEST_WORDS;
  final_sizes[final_sizes_offset + position] = sizes[sizes_offset + record];
  for (u32 word = 0; word < DIGEST_WORDS; ++word) {
    final_digests[final_digests_offset + position * DIGEST_WORDS + word] = digests[word];
  }
  if (digests[3] < target) candidates[candidates_offset + position] = ids[ids_offset + position];
}

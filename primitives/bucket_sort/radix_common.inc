// Where a few keys make up most of a large array, they are only counted. The rest move to `spare`,
// are sorted there, and are then copied out between runs of the common ones. Only for keys without
// values, and 32-bit positions.
//
// `tallies` counts the keys below the first common one, those equal to it, those up to the next,
// and so on.
//
// Barriers: in find_common_keys, one after each of the samples and the votes. In set_common_aside,
// one that readies the tables and frees the stage, and one before the stage is read; and those of
// group_scan.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/radix_digits.inc"

#define SAMPLES 256
#define MOST_COMMON 64
#define TALLIES (2 * MOST_COMMON + 1)

// One group runs it. `common` gets their words, ascending.
GROUP_KERNEL void find_common_keys(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL WORD* common,
                                   u64 common_offset, IN_GLOBAL u32* tallies, u64 tallies_offset,
                                   IN_GLOBAL u32* header, u64 header_offset, u64 n,
                                   u64 first_group) {
  GROUP_LOCAL WORD samples[SAMPLES];
  // Of each common key's first sample: how many it has. Of the others, 0.
  GROUP_LOCAL u32 votes[SAMPLES];
  allow_next_launch();
  for (u32 own = item_index(); own < SAMPLES; own += WG)
    samples[own] = TO_WORD(in[in_offset + (n * (own * 0x9e3779b1u) >> 32)]);
  for (u32 at = item_index(); at < TALLIES; at += WG) tallies[tallies_offset + at] = 0;
  group_barrier();
  for (u32 own = item_index(); own < SAMPLES; own += WG) {
    u32 equal = 0;
    for (u32 other = 0; other < SAMPLES; ++other)
      equal += samples[other] != samples[own] ? 0 : other < own ? 2 * SAMPLES : 1;
    votes[own] = equal >= SAMPLES / MOST_COMMON && equal <= SAMPLES ? equal : 0;
  }
  group_barrier();
  for (u32 own = item_index(); own < SAMPLES; own += WG) {
    if (votes[own] == 0 && own > 0) continue;
    u32 below = 0;
    u32 keys = 0;
    u32 covered = 0;
    for (u32 other = 0; other < SAMPLES; ++other) {
      below += votes[other] > 0 && samples[other] < samples[own] ? 1 : 0;
      keys += min(votes[other], 1u);
      covered += votes[other];
    }
    if (votes[own] > 0) common[common_offset + below] = samples[own];
    if (own == 0) header[header_offset + COMMON_KEYS] = 2 * covered >= SAMPLES ? keys : 0;
    if (own == 0) header[header_offset + RARE_KEYS] = 0;
  }
  // It needs nothing of the launches before, but those after it do.
  await_previous_launch();
}

GROUP_KERNEL void set_common_aside(IN_GLOBAL const K* in, u64 in_offset, IN_GLOBAL K* spare,
                                   u64 spare_offset, IN_GLOBAL const WORD* common,
                                   u64 common_offset, IN_GLOBAL u32* tallies, u64 tallies_offset,
                                   IN_GLOBAL u32* header, u64 header_offset, u64 n,
                                   u64 first_group) {
  GROUP_LOCAL K stage[TILE];
  GROUP_LOCAL WORD table[MOST_COMMON];
  GROUP_LOCAL u32 own_tallies[TALLIES];
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u32 first_place;
  allow_next_launch();
  await_previous_launch();
  const u32 keys = header[header_offset + COMMON_KEYS];
  if (keys == 0) return;
  for (u32 at = item_index(); at < MOST_COMMON; at += WG)
    table[at] = common[common_offset + min(at, keys - 1)];
  for (u32 at = item_index(); at < TALLIES; at += WG) own_tallies[at] = 0;
  for (u64 tile = group_index(); tile * TILE < n; tile += group_count()) {
    const i32 left = (i32)min(n - tile * TILE, (u64)TILE) - (i32)item_index();
    WORD words[ITEMS];
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held)
      words[held] =
          held * WG < left ? TO_WORD(in[in_offset + tile * TILE + item_index() + held * WG]) : 0;
    // Here it also keeps the loads together. NVRTC would put each just before its use.
    group_barrier();
    u32 rare[(ITEMS + 31) / 32];
    u32 count = 0;
    LOCKSTEP_UNROLL
    for (i32 held = 0; held < ITEMS; ++held) {
      u32 below = 0;
      LOCKSTEP_UNROLL
      for (u32 step = MOST_COMMON / 2; step > 0; step /= 2)
        below += table[below + step - 1] < words[held] ? step : 0;
      const WORD nearest = table[below];
      const u32 is_rare = held * WG < left && nearest != words[held] ? 1 : 0;
      if (held * WG < left)
        local_increment(own_tallies + (nearest < words[held] ? 2 * keys : 2 * below + 1 - is_rare));
      rare[held / 32] = (held % 32 == 0 ? 0 : rare[held / 32]) | is_rare << held % 32;
      count += is_rare;
    }
    const GroupScan scan = group_scan(count, &scratch);
    if (item_index() == 0 && scan.total > 0)
      first_place = global_add(header + header_offset + RARE_KEYS, (u32)scan.total);
    u32 place = (u32)scan.before;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if ((rare[held / 32] >> held % 32 & 1) != 0) stage[place++] = FROM_WORD(words[held]);
    }
    group_barrier();
    for (u32 at = item_index(); at < scan.total; at += WG)
      spare[spare_offset + first_place + at] = stage[at];
  }
  for (u32 at = item_index(); at < TALLIES; at += WG) {
    if (own_tallies[at] > 0) global_add(tallies + tallies_offset + at, own_tallies[at]);
  }
  end_with_early_return();
}

GROUP_KERNEL void put_common_back(IN_GLOBAL const K* spare, u64 spare_offset, IN_GLOBAL K* out,
                                  u64 out_offset, IN_GLOBAL const WORD* common, u64 common_offset,
                                  IN_GLOBAL const u32* tallies, u64 tallies_offset,
                                  IN_GLOBAL const u32* header, u64 header_offset, u64 first_group) {
  await_previous_launch();
  const u32 keys = header[header_offset + COMMON_KEYS];
  const u64 stride = (u64)group_count() * WG;
  spare += spare_offset;
  out += out_offset;
  for (u32 run = 0; keys > 0 && run <= 2 * keys; ++run) {
    const u32 length = tallies[tallies_offset + run];
    const K key = run % 2 == 1 ? FROM_WORD(common[common_offset + run / 2]) : 0;
    for (u64 first = (u64)group_index() * WG + item_index(); first < length; first += 4 * stride) {
      K moved[4];
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < 4; ++i)
        moved[i] = run % 2 == 0 && first + i * stride < length ? spare[first + i * stride] : key;
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < 4; ++i) {
        if (first + i * stride < length) out[first + i * stride] = moved[i];
      }
    }
    out += length;
    spare += run % 2 == 0 ? length : 0;
  }
}

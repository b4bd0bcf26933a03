// A bounded queue of records, each an id and DIGEST_WORDS words. Every operation is two launches:
// many groups move the records, and then one work-item settles the counters. So no work-item reads
// a counter that another is rewriting, except through the atomic that reserves places.
//
// Barriers: those of group_scan, and in append_records one that orders the write of the group's
// first place before its reads.
#include "lockstep/group.inc"

#define DIGEST_WORDS 8

// The counters, as in the plan.
#define COUNT 0
#define DROPPED 1

LOCKSTEP_FUNCTION u32 derived_size(IN_GLOBAL const u32* digest, u32 base, u32 mask) {
  return base + (digest[0] & mask);
}

LOCKSTEP_FUNCTION void copy_digest(IN_GLOBAL const u32* from, IN_GLOBAL u32* to) {
  LOCKSTEP_UNROLL
  for (u32 word = 0; word < DIGEST_WORDS; ++word) to[word] = from[word];
}

// COUNT may pass the capacity here, until settle_append.
GROUP_KERNEL void append_records(IN_GLOBAL const u32* ids, u64 ids_offset,
                                 IN_GLOBAL const u32* digests, u64 digests_offset,
                                 IN_GLOBAL u32* counters, u64 counters_offset,
                                 IN_GLOBAL u32* held_ids, u64 held_ids_offset,
                                 IN_GLOBAL u32* held_digests, u64 held_digests_offset, u64 n,
                                 u32 capacity, u32 base, u32 mask, u64 limit, u64 first_group) {
  GROUP_LOCAL GroupScratch scratch;
  GROUP_LOCAL u32 first_place;
  const u64 record = (first_group + group_index()) * WG + item_index();
  IN_GLOBAL const u32* digest = digests + digests_offset + min(record, n - 1) * DIGEST_WORDS;
  const bool is_wanted = record < n && derived_size(digest, base, mask) < limit;
  const GroupScan scan = group_scan(is_wanted ? 1 : 0, &scratch);
  if (item_index() == 0) first_place = global_add(counters + counters_offset + COUNT, scan.total);
  group_barrier();
  const u64 place = first_place + scan.before;
  if (!is_wanted || place >= capacity) return;
  held_ids[held_ids_offset + place] = ids[ids_offset + record];
  copy_digest(digest, held_digests + held_digests_offset + place * DIGEST_WORDS);
}

GROUP_KERNEL void settle_append(IN_GLOBAL u32* counters, u64 counters_offset, u32 capacity,
                                u64 first_group) {
  if (item_index() > 0) return;
  counters += counters_offset;
  const u32 excess = counters[COUNT] - min(counters[COUNT], capacity);
  counters[COUNT] -= excess;
  counters[DROPPED] += min(excess, ~counters[DROPPED]);
}

GROUP_KERNEL void copy_popped(IN_GLOBAL const u32* counters, u64 counters_offset,
                              IN_GLOBAL const u32* held_ids, u64 held_ids_offset,
                              IN_GLOBAL const u32* held_digests, u64 held_digests_offset,
                              IN_GLOBAL u32* ids, u64 ids_offset, IN_GLOBAL u32* digests,
                              u64 digests_offset, IN_GLOBAL u32* sizes, u64 sizes_offset, u64 k,
                              u32 base, u32 mask, u64 first_group) {
  const u64 record = (first_group + group_index()) * WG + item_index();
  const u32 count = counters[counters_offset + COUNT];
  if (record >= k || k > count) return;
  const u64 place = count - k + record;
  IN_GLOBAL const u32* digest = held_digests + held_digests_offset + place * DIGEST_WORDS;
  ids[ids_offset + record] = held_ids[held_ids_offset + place];
  sizes[sizes_offset + record] = derived_size(digest, base, mask);
  copy_digest(digest, digests + digests_offset + record * DIGEST_WORDS);
}

// `status` gets the records taken, left and ever dropped.
GROUP_KERNEL void settle_pop(IN_GLOBAL u32* counters, u64 counters_offset, IN_GLOBAL u32* status,
                             u64 status_offset, u64 k, u64 first_group) {
  if (item_index() > 0) return;
  counters += counters_offset;
  const u32 taken = k <= counters[COUNT] ? (u32)k : 0;
  counters[COUNT] -= taken;
  status[status_offset] = taken;
  status[status_offset + 1] = counters[COUNT];
  status[status_offset + 2] = counters[DROPPED];
}

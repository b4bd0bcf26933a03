// Which items a select keeps: those below a threshold, those for which the user's PREDICATE holds,
// or with HAS_FLAGS those whose flag is not 0. T holds an item's bits. There are no barriers.
#pragma once

typedef struct Rule {
  T threshold;
  IN_GLOBAL const T* items;
  IN_GLOBAL const u8* flags;  // one for each of `items`
} Rule;

#ifdef PREDICATE
#define KEEPS(rule, item) PREDICATE(item, (rule).threshold)
#else
#define KEEPS(rule, item) (TO_WORD(item) < PIVOT_TO_WORD((rule).threshold))
#endif

LOCKSTEP_FUNCTION bool keeps_at(Rule rule, IN_GLOBAL const T* item) {
  return HAS_FLAGS ? rule.flags[item - rule.items] != 0 : KEEPS(rule, *item);
}

// Ends a select in place whose matches went to scratch.
GROUP_KERNEL void copy_matches(IN_GLOBAL const T* from, u64 from_offset, IN_GLOBAL T* out,
                               u64 out_offset, IN_GLOBAL const V* values_from,
                               u64 values_from_offset, IN_GLOBAL V* values_out,
                               u64 values_out_offset, IN_GLOBAL const u64* count, u64 count_offset,
                               u64 capacity, u64 first_group) {
  const u64 first = (first_group + group_index()) * (WG * ITEMS);
  const u64 end = min(first + WG * ITEMS, min(count[count_offset], capacity));
  for (u64 at = first + item_index(); at < end; at += WG) {
    out[out_offset + at] = from[from_offset + at];
    if (HAS_VALUES) values_out[values_out_offset + at] = values_from[values_from_offset + at];
  }
}

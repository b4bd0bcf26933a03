// A select by runs. The second pass stores every item and steps on only after a match, so it has no
// branch to mispredict. It stops at the run's last match, and so never stores beyond its own share.
// There are no barriers.
#include "lockstep/runs.inc"
#include "lockstep/select_rule.inc"

GROUP_KERNEL void count_runs(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL const u8* flags,
                             u64 flags_offset, IN_GLOBAL ACC* totals, u64 totals_offset, u64 n,
                             u64 length, T threshold, u64 first_group) {
  const Rule rule = {threshold, in + in_offset, flags + flags_offset};
  const Run run = own_run(first_group, length, n);
  u32 total = 0;
  for (u64 at = run.begin; at < run.end; ++at) total += keeps_at(rule, rule.items + at) ? 1 : 0;
  if (run.begin < n) totals[totals_offset + run.number] = total;
}

GROUP_KERNEL void select_each_run(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL const u8* flags,
                                  u64 flags_offset, IN_GLOBAL T* out, u64 out_offset,
                                  IN_GLOBAL const V* values_in, u64 values_in_offset,
                                  IN_GLOBAL V* values_out, u64 values_out_offset,
                                  IN_GLOBAL u64* count, u64 count_offset,
                                  IN_GLOBAL const ACC* carries, u64 carries_offset, u64 n,
                                  u64 length, u64 capacity, T threshold, u64 first_group) {
  const Rule rule = {threshold, in + in_offset, flags + flags_offset};
  const Run run = own_run(first_group, length, n);
  if (run.begin == n) return;
  carries += carries_offset + run.number;
  const u64 end = min((u64)carries[1], capacity);
  for (u64 from = run.begin, to = carries[0]; to < end; ++from) {
    const bool is_kept = keeps_at(rule, rule.items + from);
    out[out_offset + to] = rule.items[from];
    if (HAS_VALUES) values_out[values_out_offset + to] = values_in[values_in_offset + from];
    to += is_kept ? 1 : 0;
  }
  if (run.end == n) count[count_offset] = carries[1];
}

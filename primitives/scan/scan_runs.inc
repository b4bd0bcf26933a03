// The last launch of a scan by runs. A block is scanned apart from its carry, so that the processor
// can overlap blocks. Each is read before it is written, so `out` may be `in`. There are no
// barriers.
#include "lockstep/runs.inc"

GROUP_KERNEL void scan_each_run(IN_GLOBAL const T* in, u64 in_offset, IN_GLOBAL ACC* out,
                                u64 out_offset, IN_GLOBAL const ACC* carries, u64 carries_offset,
                                u64 n, u64 length, u32 exclusive, ACC first_exclusive,
                                u64 first_group) {
  const Run run = own_run(first_group, length, n);
  if (run.begin == n) return;
  in += in_offset;
  out += out_offset;
  ACC carry = carries[carries_offset + run.number];
  u64 at = run.begin;
  for (; at + ITEMS <= run.end; at += ITEMS) {
    ACC through[ITEMS];
    through[0] = TRANSFORM(in[at]);
    LOCKSTEP_UNROLL
    for (u32 held = 1; held < ITEMS; ++held)
      through[held] = OP(through[held - 1], TRANSFORM(in[at + held]));
    const ACC next_carry = OP(carry, through[ITEMS - 1]);
    out[at + (exclusive != 0 ? 0 : ITEMS - 1)] = exclusive != 0 ? carry : next_carry;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held + 1 < ITEMS; ++held)
      out[at + exclusive + held] = OP(carry, through[held]);
    carry = next_carry;
  }
  for (; at < run.end; ++at) {
    const ACC through = OP(carry, TRANSFORM(in[at]));
    out[at] = exclusive != 0 ? carry : through;
    carry = through;
  }
  if (exclusive != 0 && run.number == 0) out[0] = first_exclusive;
}

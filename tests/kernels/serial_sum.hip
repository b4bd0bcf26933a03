// A right sum in one work-item. `memory` is there for the faults that are planted in it.
extern "C" __global__ void sum(const ITEM* in, ITEM* out, ITEM* memory, unsigned n) {
  ITEM total = 0;
  for (unsigned index = 0; index < n; ++index) total += in[index];
  *out = total;
}

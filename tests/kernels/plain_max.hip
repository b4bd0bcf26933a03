// A right float maximum in one work-item.
extern "C" __global__ void largest(const ITEM* in, ITEM* out, unsigned n) {
  ITEM best = -__builtin_inf();
  for (unsigned index = 0; index < n; ++index) best = in[index] > best ? in[index] : best;
  *out = best;
}

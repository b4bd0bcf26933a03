// A right sort of doubles without NaN, in one work-item.
extern "C" __global__ void sort(const double* in, double* out, unsigned n) {
  for (unsigned index = 0; index < n; ++index) out[index] = in[index];
  for (unsigned first = 0; first < n; ++first) {
    unsigned least = first;
    for (unsigned index = first; index < n; ++index) {
      if (out[index] < out[least]) least = index;
    }
    const double key = out[least];
    out[least] = out[first];
    out[first] = key;
  }
}

// A value from an idle lane may be compared, and may not reach memory.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: divergence
// says: reads an idle lane

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  if (t >= 16) return;
  int v = t;
  for (int d = 8; d; d /= 2) {
    const int other = __shfl_down(v, d);
    if (other > v) v = other;
  }
  if (t == 0) *a = v;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  if (t >= 16) return;
  int v = t;
  for (int d = 8; d; d /= 2) {
    const int other = __shfl_down(v, d);  // finding
    if (other > v) v = other;
  }
  if (t == 9) *a = v;  // finding
}

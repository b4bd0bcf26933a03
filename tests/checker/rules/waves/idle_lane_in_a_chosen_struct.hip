// It is followed through the struct that it helps to choose.
//
// device: hip:sim64
// groups: 1
// group size: 32
// kind: divergence

struct Pair {
  float v;
  int i;
};
__device__ Pair best(Pair x, Pair y) { return x.v > y.v ? x : y; }

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  Pair p{t * 1.f, t};
  for (int d = 16; d; d /= 2) p = best(p, {__shfl_down(p.v, d), 0});
  if (t == 0) *a = p.i;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  Pair p{t * 1.f, t};
  for (int d = 16; d; d /= 2) p = best(p, {__shfl_down(p.v, d), 0});  // finding
  if (t == 20) *a = p.i;                                              // finding
}

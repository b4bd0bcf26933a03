// A branch on such a value counts only if it leads somewhere.
//
// device: hip:sim32
// groups: 1
// group size: 8
// kind: divergence
// says: branches on

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  const int v = __shfl_down(t, 4);
  if (v > 0 && t == 0) atomicAdd(a, 1);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  const int v = __shfl_down(t, 4);       // finding
  if (v > 0 && t == 4) atomicAdd(a, 1);  // finding
}

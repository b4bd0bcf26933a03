// An unset value may not be an atomic's operand.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: uninitialised

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int v;
  if (t < 2) v = t;
  atomicAdd(a, v);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int v;
  if (t < 1) v = t;
  atomicAdd(a, v);  // finding
}

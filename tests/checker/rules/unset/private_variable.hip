// An unset value may be shuffled, and may not be stored.
//
// device: hip:sim32
// groups: 1
// group size: 4
// kind: uninitialised
// says: private

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int v;
  if (t == 0) v = 5;
  a[t] = __shfl(v, 0);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int v;
  if (t == 0) v = 5;
  a[t] = __shfl(v, 1);  // finding
}

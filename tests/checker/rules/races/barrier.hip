// A barrier orders the accesses of one group.
//
// device: hip:sim32
// groups: 1
// group size: 64
// kind: race
// says: no barrier between

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[64];
  s[t] = t;
  __syncthreads();
  a[t] = s[63 - t];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[64];
  s[t] = t;          // finding
  a[t] = s[63 - t];  // finding
}

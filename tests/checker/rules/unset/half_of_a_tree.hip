// It is followed through a branch that decides what another work-item reads.
//
// device: hip:sim32
// groups: 1
// group size: 32
// kind: uninitialised

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[64];
  s[t] = t;
  __syncthreads();
  for (int d = 16; d; d /= 2) {
    const int other = s[t + d];
    __syncthreads();
    if ((other > s[t]) == (t % 2 == 0)) s[t] = other;
    __syncthreads();
  }
  if (t < 1) a[t] = s[t];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[64];
  s[t] = t;
  __syncthreads();
  for (int d = 32; d; d /= 2) {
    const int other = s[t + d];  // finding
    __syncthreads();
    if ((other > s[t]) == (t % 2 == 0)) s[t] = other;
    __syncthreads();
  }
  if (t < 2) a[t] = s[t];  // finding
}

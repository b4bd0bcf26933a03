// `__syncwarp(mask)` orders only the lanes that it names.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: race

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[64];
  s[t] = t;
  __syncwarp(0xffffffffull << (t & 32));
  a[t] = s[t ^ 31];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[64];
  s[t] = t;  // finding
  __syncwarp(0xffffffffull << (t & 32));
  a[t] = s[t ^ 32];  // finding
}

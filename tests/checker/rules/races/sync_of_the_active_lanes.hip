// `__syncwarp()` with no mask orders the lanes that are active.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: race

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  if (t < 32) {
    b[t] = 1;
    __syncwarp();
    a[t] = b[t ^ 1];
  }
  __syncthreads();
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  if (t < 32) {
    b[t] = 1;         // finding
    a[t] = b[t ^ 1];  // finding
  }
  __syncthreads();
}

// A barrier does nothing for work-items of different groups.
//
// device: hip:sim32
// groups: 2
// group size: 2
// kind: race
// says: no barrier orders groups

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  a[g * 2 + t] = t + 1;
  __syncthreads();
  b[g * 2 + t] = a[g * 2 + 1 - t];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  a[g * 2 + t] = t + 1;  // finding
  __syncthreads();
  b[g * 2 + t] = a[(1 - g) * 2 + 1 - t];  // finding
}

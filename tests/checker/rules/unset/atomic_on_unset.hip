// An atomic on an unset word leaves it unset.
//
// device: hip:sim32
// groups: 1
// group size: 8
// kind: uninitialised

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s;
  if (t == 0) s = 0;
  __syncthreads();
  atomicAdd(&s, 1);
  __syncthreads();
  a[t] = s;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s;
  __syncthreads();
  atomicAdd(&s, 1);  // finding
  __syncthreads();
  a[t] = s;  // finding
}

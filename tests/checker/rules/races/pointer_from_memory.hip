// A pointer that was read from memory is followed like any other.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: race
// says: buffer argument 1

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int* p;
  if (t == 0) p = b;
  __syncthreads();
  p[t] = t + 1;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int* p;
  if (t == 0) p = b;
  __syncthreads();
  p[0] = t + 1;  // finding
}

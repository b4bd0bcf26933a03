// Every work-item of a group must reach a barrier.
//
// device: hip:sim32
// groups: 1
// group size: 8
// kind: divergence
// says: 4 returned

__global__ void right(int* a, int* b) { __syncthreads(); }

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  if (t < 4) __syncthreads();  // finding
}

// A pointer that was chosen from two variables keeps to its own.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: guard
// says: 'two'

__device__ int one[4], two[4];

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int* p = t ? two : one;
  atomicAdd(p + 3, 1);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int* p = t ? two : one;
  atomicAdd(p + (t ? one - two : 3), 1);  // finding
}

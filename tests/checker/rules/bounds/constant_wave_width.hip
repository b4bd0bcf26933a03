// Code that needs `warpSize` to be a constant gets one, and a note.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: guard
// note: needs warpSize to be a constant

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[128 / warpSize];
  if (t == 0) s[1] = 1;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[128 / warpSize];
  if (t == 0) s[2] = 1;  // finding
}

// Each dimension of an array has its own bounds.
//
// device: hip:sim32
// groups: 1
// group size: 4
// kind: guard
// says: index 4 of an array of 4

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[2][4];
  s[0][t] = t;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[2][4];
  s[0][t + 1] = t;  // finding
}

// An index that lands in another array is out of bounds.
//
// device: hip:sim32
// groups: 1
// group size: 8
// kind: guard
// says: 4 bytes past the end of shared 's'

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[8], r[8];
  int* p = s;
  p[t] = r[t] = t;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  __shared__ int s[8], r[8];
  int* p = s;
  p[t + 1] = r[t] = t;  // finding
}

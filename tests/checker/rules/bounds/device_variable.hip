// A variable in device memory has exact bounds.
//
// device: hip:sim32
// groups: 1
// group size: 4
// kind: guard
// says: 'table'

__device__ int table[4];

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  a[t] = table[t];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  a[t] = table[t + 1];  // finding
}

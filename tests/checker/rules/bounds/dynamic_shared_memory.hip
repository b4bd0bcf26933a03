// The launch gives 64 bytes of dynamic shared memory.
//
// device: hip:sim32
// groups: 1
// group size: 16
// kind: guard
// says: before the start of dynamic

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  HIP_DYNAMIC_SHARED(int, s);
  s[t] = t;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  HIP_DYNAMIC_SHARED(int, s);
  s[t - 1] = t;  // finding
}

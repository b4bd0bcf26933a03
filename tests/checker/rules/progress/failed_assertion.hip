// A failed `assert` is a crash.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: crash
// says: t == 1

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  assert(t == 0);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  assert(t == 1);  // finding
}

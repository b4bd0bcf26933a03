// The choice may be between two kinds of memory.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: guard
// says: private

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int own[4] = {};
  int* p = t ? own : a;
  b[t] = p[t ? 3 : 200];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int own[4] = {};
  int* p = t ? own : a;
  b[t] = p[t ? 4 : 200];  // finding
}

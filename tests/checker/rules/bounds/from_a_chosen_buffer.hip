// That holds where the code chose the pointer from several.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: guard
// says: buffer argument 0

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int* p = t ? a : b;
  p[0] = 1;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int* p = t ? a : b;
  p[t ? b - a + 9 : 0] = 1;  // finding
}

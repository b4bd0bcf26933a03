// A pointer that was chosen from two private arrays keeps to its own.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: guard
// says: 4 bytes past the end of a private variable .16 bytes

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int few[4] = {}, many[8] = {};
  int* p = t ? few : many;
  p[7 - 4 * t] = 1;
  a[t] = few[3] + many[7];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int few[4] = {}, many[8] = {};
  int* p = t ? few : many;
  p[7 - 3 * t] = 1;  // finding
  a[t] = few[3] + many[7];
}

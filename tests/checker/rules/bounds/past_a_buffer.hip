// A buffer's bounds are exact.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: guard
// says: 4 bytes past the end of buffer argument 0

__global__ void right(int* a, int* b) { a[255] = 1; }

__global__ void wrong(int* a, int* b) {
  a[256] = 1;  // finding
}

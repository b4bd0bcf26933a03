// An index that lands in another buffer is out of bounds.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: guard
// says: buffer argument 0

__global__ void right(int* a, int* b) { a[0] = 1; }

__global__ void wrong(int* a, int* b) {
  a[b - a] = 1;  // finding
}

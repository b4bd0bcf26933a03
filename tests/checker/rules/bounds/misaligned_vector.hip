// An access must be aligned for its type.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: guard
// says: misaligned

__global__ void right(int* a, int* b) { *(int4*)b = *(int4*)(a + 4); }

__global__ void wrong(int* a, int* b) {
  *(int4*)b = *(int4*)(a + 5);  // finding
}

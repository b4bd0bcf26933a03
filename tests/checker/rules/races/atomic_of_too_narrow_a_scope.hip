// Both atomics need a scope that holds both work-items.
//
// device: hip:sim32
// groups: 2
// group size: 1
// kind: race
// says: scope

__global__ void right(int* a, int* b) { atomicAdd_system(a, 1); }

__global__ void wrong(int* a, int* b) {
  atomicAdd_block(a, 1);  // finding
}

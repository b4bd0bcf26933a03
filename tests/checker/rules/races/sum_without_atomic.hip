// Two groups may update one word only with atomics.
//
// device: hip:sim32
// groups: 2
// group size: 1
// kind: race
// says: no atomic

__global__ void right(int* a, int* b) { atomicAdd(a, 1); }

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  *a += g + 1;  // finding
}

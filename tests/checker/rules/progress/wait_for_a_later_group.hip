// A group may wait only for one that has started.
//
// device: hip:sim32
// groups: 12
// group size: 1
// kind: endless_loop
// says: a spin

__global__ void right(int* a, int* b) {
  const int turn = atomicAdd(b, 1);
  while (atomicAdd(a, 0) != turn) continue;
  atomicAdd(a, 1);
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  const int turn = g;
  while (atomicAdd(a, 0) != turn) continue;  // finding
  atomicAdd(a, 1);
}

// A release must reach the work-item that acquires it.
//
// device: hip:sim32
// groups: 2
// group size: 1
// kind: race
// says: scope

__global__ void right(int* a, int* b) {
  const int g = blockIdx.x;
  if (g == 0) {
    b[0] = 7;
    __threadfence();
    atomicExch(a, 1);
  } else {
    while (!atomicOr(a, 0)) continue;
    __threadfence();
    b[0] = 8;
  }
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  if (g == 0) {
    b[0] = 7;  // finding
    __threadfence_block();
    atomicExch(a, 1);
  } else {
    while (!atomicOr(a, 0)) continue;
    __threadfence();
    b[0] = 8;  // finding
  }
}

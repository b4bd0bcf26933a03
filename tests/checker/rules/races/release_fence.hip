// A fence and then an atomic write is a release.
//
// device: hip:sim64
// groups: 2
// group size: 1
// kind: race
// says: no fence

__global__ void right(int* a, int* b) {
  const int g = blockIdx.x;
  if (g == 0) {
    b[0] = 7;
    __threadfence();
    atomicExch(a, 1);
  } else {
    while (!atomicAdd(a, 0)) continue;
    __threadfence();
    b[1] = b[0];
  }
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  if (g == 0) {
    b[0] = 7;  // finding
    atomicExch(a, 1);
  } else {
    while (!atomicAdd(a, 0)) continue;
    __threadfence();
    b[1] = b[0];  // finding
  }
}

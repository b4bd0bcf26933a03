// After a flag is seen, any write needs a fence, even a volatile one.
//
// device: hip:sim32
// groups: 2
// group size: 1
// kind: race
// says: no fence after the flag

__global__ void right(int* a, int* b) {
  const int g = blockIdx.x;
  if (g == 0) {
    b[0] = 7;
    __threadfence();
    atomicExch(a, 1);
    return;
  }
  while (!atomicAdd(a, 0)) continue;
  __threadfence();
  *(volatile int*)b = 8;
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  if (g == 0) {
    b[0] = 7;  // finding
    __threadfence();
    atomicExch(a, 1);
    return;
  }
  while (!atomicAdd(a, 0)) continue;
  *(volatile int*)b = 8;  // finding
}

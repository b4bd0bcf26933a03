// After a flag is seen, a plain read needs a fence. A volatile read does not.
//
// device: hip:sim64
// groups: 2
// group size: 1
// kind: race
// says: no fence after the flag

__global__ void right(int* a, int* b) {
  const int g = blockIdx.x;
  volatile int* flag = a;
  if (g == 0) {
    b[0] = 7;
    __threadfence();
    *flag = 1;
    return;
  }
  while (!*flag) continue;
  b[1] = *(volatile int*)b;
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  volatile int* flag = a;
  if (g == 0) {
    b[0] = 7;  // finding
    __threadfence();
    *flag = 1;
    return;
  }
  while (!*flag) continue;
  b[1] = b[0];  // finding
}

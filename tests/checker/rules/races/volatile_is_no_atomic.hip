// A volatile read may race with a write only in a loop that waits for it.
//
// device: hip:sim32
// groups: 2
// group size: 1
// kind: race

__global__ void right(int* a, int* b) {
  const int g = blockIdx.x;
  volatile int* flag = a;
  if (g == 0) {
    *flag = 1;
  } else {
    while (!*flag) continue;
  }
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  volatile int* flag = a;
  if (g == 0) {
    *flag = 1;  // finding
  } else {
    *b = *flag;  // finding
  }
}

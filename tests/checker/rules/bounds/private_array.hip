// A private array has bounds too.
//
// device: hip:sim32
// groups: 1
// group size: 4
// kind: guard
// says: private

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int own[4] = {};
  int* p = own;
  p[t] = 1;
  a[t] = own[t];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int own[4] = {};
  int* p = own;
  p[t + 1] = 1;  // finding
  a[t] = own[t];
}

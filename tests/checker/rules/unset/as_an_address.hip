// An unset value may not choose an address.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: uninitialised
// says: address

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int index;
  if (t < 2) index = t;
  b[t] = a[index & 3];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int index;
  if (t < 1) index = t;
  b[t] = a[index & 3];  // finding
}

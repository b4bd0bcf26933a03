// An integer division by zero gives an unset value.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: uninitialised
// says: by zero

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  const int quotient = 7 / t;
  if (t) a[t] = quotient;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  const int quotient = 7 / t;
  a[t] = quotient;  // finding
}

// Only accesses that overlap can race, to the byte.
//
// device: hip:sim32
// groups: 4
// group size: 4
// kind: race

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  ((char*)a)[g * 4 + t] = t + 1;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  ((char*)a)[g * 4 + t] = t + 1;  // finding
  b[g * 4 + t] = a[g];            // finding
}

// Whoever uses an atomic's result may then overwrite the earlier atomics' value.
//
// device: hip:sim32
// groups: 4
// group size: 1
// kind: race

__global__ void right(int* a, int* b) {
  if (atomicAdd(a, 1) == 3) *a = 0;
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  atomicAdd(a, 1);     // finding
  if (g == 3) *a = 0;  // finding
}

// `__ldcg` is a volatile read, and `__ldg` a plain one.
//
// device: hip:sim32
// groups: 2
// group size: 1
// kind: race

__global__ void right(int* a, int* b) {
  const int g = blockIdx.x;
  b[g] = 1;
  __threadfence();
  if (atomicAdd(a, 1) == 1) a[1] = __ldcg(b + 1 - g);
}

__global__ void wrong(int* a, int* b) {
  const int g = blockIdx.x;
  b[g] = 1;  // finding
  __threadfence();
  if (atomicAdd(a, 1) == 1) a[1] = __ldg(b + 1 - g);  // finding
}

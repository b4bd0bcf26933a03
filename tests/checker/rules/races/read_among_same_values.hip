// A read among such writes is still a race.
//
// device: hip:sim32
// groups: 1
// group size: 64
// kind: race
// note: several work-items write the same value

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  *a = 1;
  __syncthreads();
  b[t] = *a;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  *a = 1;     // finding
  b[t] = *a;  // finding
}

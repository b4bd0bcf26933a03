// With a barrier between them, the fence and the flag may be different work-items'.
//
// device: hip:sim32
// groups: 3
// group size: 40
// kind: race

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  __shared__ bool last;
  b[g * 40 + t] = t + 1;
  __threadfence();
  __syncthreads();
  if (t == 0) last = atomicInc((unsigned*)a, 9) == 2;
  __syncthreads();
  if (!last) return;
  __threadfence();
  a[1 + t] = b[t] + b[40 + t] + b[80 + t];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  __shared__ bool last;
  b[g * 40 + t] = t + 1;  // finding
  if (t != 39) __threadfence();
  __syncthreads();
  if (t == 0) last = atomicInc((unsigned*)a, 9) == 2;
  __syncthreads();
  if (!last) return;
  __threadfence();
  a[1 + t] = b[t] + b[40 + t] + b[80 + t];  // finding
}

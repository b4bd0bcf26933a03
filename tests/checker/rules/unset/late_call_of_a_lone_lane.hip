// In a loop that runs as native code, a library's function still passes an unset value on.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: uninitialised

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  float own[64];
  for (int i = 0; t < 2 && i < N; ++i) own[i] = i;
  float sum = 0;
  for (int i = 0; t < 2 && i < 64; ++i) sum += sinf(own[i]) + expf(own[i] / 64);
  b[t] = sum;  // finding
}

__global__ void right(int* a, int* b) { work<64>(a, b); }
__global__ void wrong(int* a, int* b) { work<63>(a, b); }

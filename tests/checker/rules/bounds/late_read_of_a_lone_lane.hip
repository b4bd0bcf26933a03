// A loop that runs as native code still stops at the end of a buffer that is only read.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: guard

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  int sum = 0;
  for (int i = 0; t % 32 == 7 && i < N; ++i) sum += a[i];  // finding
  b[t] = sum;
}

__global__ void right(int* a, int* b) { work<256>(a, b); }
__global__ void wrong(int* a, int* b) { work<257>(a, b); }

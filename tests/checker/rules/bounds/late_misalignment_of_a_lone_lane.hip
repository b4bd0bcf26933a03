// A loop that runs as native code still checks alignment.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: guard
// says: misaligned

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  int sum = 0;
  for (int i = 0; t == 7 && i < N; ++i) sum += *(int*)((char*)a + 4 * i + i / 99);  // finding
  b[t] = sum;
}

__global__ void right(int* a, int* b) { work<99>(a, b); }
__global__ void wrong(int* a, int* b) { work<100>(a, b); }

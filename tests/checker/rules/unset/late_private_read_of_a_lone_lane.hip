// A loop that runs as native code still sees which items of a private array are unset.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: uninitialised

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  int own[64];
  for (int i = 0; i < (t == 5 ? N : 64); ++i) own[i] = i;
  int sum = 0;
  for (int i = 0; t % 32 < 6 && i < 64; ++i) sum += own[i];
  b[t] = sum;  // finding
}

__global__ void right(int* a, int* b) { work<64>(a, b); }
__global__ void wrong(int* a, int* b) { work<63>(a, b); }

// One work-item's way through an array is remembered to its last item.
//
// device: hip:sim64
// groups: 1
// group size: 128
// kind: race

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  for (int i = 0; t == 0 && i < N; ++i) a[i] = 1 + i;  // finding
  if (t == 64) *b = a[150];                            // finding
}

__global__ void right(int* a, int* b) { work<150>(a, b); }
__global__ void wrong(int* a, int* b) { work<151>(a, b); }

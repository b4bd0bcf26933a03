// A division by zero in a loop that runs as native code gives an unset value.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: uninitialised
// says: by zero

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  int sum = 0;
  for (int i = 99; t < 3 && i >= N; --i) sum += 1000 / (i + t);
  b[t] = sum;  // finding
}

__global__ void right(int* a, int* b) { work<1>(a, b); }
__global__ void wrong(int* a, int* b) { work<0>(a, b); }

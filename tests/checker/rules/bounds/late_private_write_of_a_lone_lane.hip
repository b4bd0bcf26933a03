// A loop that runs as native code cannot write into the next lane's private array.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: guard

template <int N>
__device__ void work(int* a, int* b) {
  const int t = threadIdx.x;
  int own[64] = {};
  int* items = own;
  for (int i = 0; t < 2 && i < N; ++i) items[i] = i;  // finding
  b[t] = own[t];
}

__global__ void right(int* a, int* b) { work<64>(a, b); }
__global__ void wrong(int* a, int* b) { work<65>(a, b); }

// The lanes of a wave are not assumed to run in lockstep.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: race
// says: shared 's'.*lockstep

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  volatile __shared__ int s[64];
  s[t] = t;
  __syncwarp();
  a[t] = s[t ^ 1];
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  volatile __shared__ int s[64];
  s[t] = t;         // finding
  a[t] = s[t ^ 1];  // finding
}

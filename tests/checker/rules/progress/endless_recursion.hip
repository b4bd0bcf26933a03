// So is running out of stack.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: crash
// says: stack

__device__ int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }  // finding

__global__ void right(int* a, int* b) { *a = depth(20); }

__global__ void wrong(int* a, int* b) { *a = depth(-1); }

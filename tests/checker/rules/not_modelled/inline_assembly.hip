// What is not modelled keeps only its own kernel from being checked.
//
// device: hip:sim64
// groups: 1
// group size: 1
// kind: not_modelled
// says: inline assembly: s_nop 1

__global__ void right(int* a, int* b) { *a = 1; }

__global__ void wrong(int* a, int* b) {
  asm volatile("s_nop 1");  // finding
}

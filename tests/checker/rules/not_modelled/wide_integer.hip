// Numbers of 128 bits are not modelled in memory.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: not_modelled
// says: 128-bit

__global__ void right(int* a, int* b) { *(long long*)a += 1; }

__global__ void wrong(int* a, int* b) {
  *(__int128*)a += 1;  // finding
}

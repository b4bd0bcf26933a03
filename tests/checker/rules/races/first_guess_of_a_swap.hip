// A plain read that only seeds a compare-and-swap loop is a note.
//
// device: hip:sim32
// groups: 2
// group size: 8
// kind: race
// note: first guess

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int old = *a, guess;
  do {
    guess = old;
    old = atomicCAS(a, guess, guess + t);
  } while (old != guess);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x, g = blockIdx.x;
  int old = *a, guess;
  do {
    guess = old;
    old = atomicCAS(a, guess, guess + t);  // finding
  } while (old != guess);
  b[g * 8 + t] = *a;  // finding
}

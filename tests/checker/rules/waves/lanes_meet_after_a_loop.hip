// Lanes that leave a loop on different trips meet again after it, and a ballot counts the active
// ones.
//
// device: hip:sim32
// groups: 1
// group size: 8
// kind: crash
// says: == 8

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int voters = 0;
  for (int trip = 0; trip <= t; ++trip) b[t] += trip;
  voters = __popcll(__ballot(1));
  assert(voters == 8);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int voters = 0;
  for (int trip = 0; trip <= t; ++trip) voters = __popcll(__ballot(1));
  assert(voters == 8);  // finding
}

// Each component of a vector is memory of its own.
//
// device: hip:sim32
// groups: 1
// group size: 2
// kind: race

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  int4* v = (int4*)a;
  if (t == 0) v->x += 1;
  if (t == 1) v->y = v->z;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  int4* v = (int4*)a;
  if (t == 0) v->x += 1;    // finding
  if (t == 1) v->y = v->x;  // finding
}

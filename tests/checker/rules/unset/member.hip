// Each member of a struct is set on its own.
//
// device: hip:sim32
// groups: 1
// group size: 4
// kind: uninitialised
// says: private

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  struct {
    int first, second;
  } p;
  p.first = 0;
  p.second = 0;
  a[t] = p.second;
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  struct {
    int first, second;
  } p;
  p.first = 0;
  a[t] = p.second;  // finding
}

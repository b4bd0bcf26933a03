// An integer 0 times an unset value is 0. In floats it is not.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: uninitialised
// says: shared 's'

__global__ void right(int* a, int* b) {
  __shared__ int s[2];
  *a = s[0] * *b;
}

__global__ void wrong(int* a, int* b) {
  __shared__ int s[2];
  *a = (int)(*(float*)s * (float)*b);  // finding
}

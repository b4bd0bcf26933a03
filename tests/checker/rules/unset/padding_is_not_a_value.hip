// A struct may be copied with its padding.
//
// device: hip:sim32
// groups: 1
// group size: 1
// kind: uninitialised

__global__ void right(int* a, int* b) {
  struct Padded {
    double v;
    int i;
    int bits : 3;
    char c;
  };
  __shared__ Padded s;
  s.v = s.bits = s.c = 1;
  s.i = 2;
  Padded copy = s;
  *(Padded*)a = copy;
  *b = copy.i;
}

__global__ void wrong(int* a, int* b) {
  struct Padded {
    double v;
    int i;
    int bits : 3;
    char c;
  };
  __shared__ Padded s;
  s.v = s.bits = s.c = 1;
  Padded copy = s;     // finding
  *(Padded*)a = copy;  // finding
  *b = copy.i;
}

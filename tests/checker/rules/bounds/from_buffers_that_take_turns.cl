// A pointer keeps its buffer through a loop that swaps two.
//
// device: opencl:sim64
// groups: 1
// group size: 1
// kind: guard
// says: buffer argument 1

kernel void right(global int* a, global int* b) {
  global int *from = a, *to = b;
  for (int i = 0; i < 3; ++i) {
    *to++ = from[0];
    global int* was = from;
    from = to;
    to = was;
  }
}

kernel void wrong(global int* a, global int* b) {
  global int *from = a, *to = b;
  for (int i = 0; i < 3; ++i) {
    *to++ = from[i == 1 ? a - b : 0];  // finding
    global int* was = from;
    from = to;
    to = was;
  }
}

// A library function's accesses are put on its caller's line.
//
// device: opencl:sim64
// groups: 1
// group size: 1
// kind: guard

kernel void right(global int* a, global int* b) { vstore4(vload4(63, a), 0, b); }

kernel void wrong(global int* a, global int* b) {
  vstore4(vload4(63, a + 1), 0, b);  // finding
}

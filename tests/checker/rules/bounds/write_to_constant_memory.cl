// Constant memory may only be read.
//
// device: opencl:sim32
// groups: 1
// group size: 1
// kind: guard
// says: read-only

constant int table[4] = {1, 2, 3, 4};

kernel void right(global int* a, global int* b) {
  const int t = get_local_id(0);
  *a = table[t];
}

kernel void wrong(global int* a, global int* b) {
  const int t = get_local_id(0);
  *(global int*)(ulong)(table + t) = 5;  // finding
}

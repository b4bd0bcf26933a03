// The launch gives 64 bytes to the `local` argument.
//
// device: opencl:sim32
// groups: 1
// group size: 16
// kind: guard
// says: 4 bytes past the end

kernel void right(global int* a, global int* b, local int* s) {
  const int t = get_local_id(0);
  s[t] = t;
}

kernel void wrong(global int* a, global int* b, local int* s) {
  const int t = get_local_id(0);
  s[t + 1] = t;  // finding
}

// A sub-group's barrier orders only that sub-group.
//
// device: opencl:sim32
// groups: 1
// group size: 64
// kind: race

kernel void right(global int* a, global int* b) {
  const int t = get_local_id(0);
  local int s[64];
  s[t] = t;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  a[t] = s[t ^ 1];
}

kernel void wrong(global int* a, global int* b) {
  const int t = get_local_id(0);
  local int s[64];
  s[t] = t;  // finding
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  a[t] = s[t ^ 32];  // finding
}

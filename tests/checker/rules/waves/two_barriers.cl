// They must all reach the same one.
//
// device: opencl:sim32
// groups: 1
// group size: 8
// kind: divergence
// says: 4 wait

kernel void right(global int* a, global int* b) {
  const int g = get_group_id(0);
  if (g == 0) {
    barrier(CLK_LOCAL_MEM_FENCE);
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void wrong(global int* a, global int* b) {
  const int t = get_local_id(0);
  if (t < 4) {
    barrier(CLK_LOCAL_MEM_FENCE);  // finding
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);  // finding
  }
}

// A barrier also orders the memory that a fence before it named.
//
// device: opencl:sim32
// groups: 1
// group size: 4
// kind: race

kernel void right(global int* a, global int* b) {
  const int t = get_local_id(0);
  a[t] = t + 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  b[t] = a[3 - t];
}

kernel void wrong(global int* a, global int* b) {
  const int t = get_local_id(0);
  a[t] = t + 1;  // finding
  mem_fence(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  b[t] = a[3 - t];  // finding
}

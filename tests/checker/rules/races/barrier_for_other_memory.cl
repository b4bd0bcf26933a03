// An OpenCL barrier orders only the memory that its flags name.
//
// device: opencl:sim32
// groups: 1
// group size: 4
// kind: race
// says: CLK_GLOBAL_MEM_FENCE

kernel void right(global int* a, global int* b) {
  const int t = get_local_id(0);
  a[t] = t + 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[t] = a[3 - t];
}

kernel void wrong(global int* a, global int* b) {
  const int t = get_local_id(0);
  a[t] = t + 1;  // finding
  barrier(CLK_LOCAL_MEM_FENCE);
  b[t] = a[3 - t];  // finding
}

// OpenCL 1.x's `mem_fence` counts as device-wide, with a note.
//
// device: opencl:sim64
// groups: 2
// group size: 1
// kind: race
// note: does not promise

kernel void right(global int* a, global int* b) {
  const int g = get_group_id(0);
  b[g] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(a) != 1) return;
  read_mem_fence(CLK_GLOBAL_MEM_FENCE);
  a[1] = b[0] + b[1];
}

kernel void wrong(global int* a, global int* b) {
  const int g = get_group_id(0);
  b[g] = 1;  // finding
  mem_fence(CLK_LOCAL_MEM_FENCE);
  if (atomic_inc(a) != 1) return;
  read_mem_fence(CLK_GLOBAL_MEM_FENCE);
  a[1] = b[0] + b[1];  // finding
}

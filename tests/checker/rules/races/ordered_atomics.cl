// An atomic may itself release or acquire.
//
// device: opencl:sim32
// groups: 2
// group size: 1
// kind: race

kernel void right(global int* a, global int* b) {
  const int g = get_group_id(0);
  global atomic_int* flag = (global atomic_int*)a;
  if (g == 0) {
    *b = 1;
    atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
  } else {
    while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device)) continue;
    *b = 2;
  }
}

kernel void wrong(global int* a, global int* b) {
  const int g = get_group_id(0);
  global atomic_int* flag = (global atomic_int*)a;
  if (g == 0) {
    *b = 1;  // finding
    atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
  } else {
    while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device)) continue;
    *b = 2;  // finding
  }
}

// Each component of a vector is memory of its own.
//
// device: opencl:sim32
// groups: 1
// group size: 2
// kind: race

kernel void right(global int* a, global int* b) {
  const int t = get_local_id(0);
  global int4* v = (global int4*)a;
  if (t == 0) v->x += 1;
  if (t == 1) v->y = v->z;
}

kernel void wrong(global int* a, global int* b) {
  const int t = get_local_id(0);
  global int4* v = (global int4*)a;
  if (t == 0) v->x += 1;    // finding
  if (t == 1) v->y = v->x;  // finding
}

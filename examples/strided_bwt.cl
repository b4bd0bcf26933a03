// A Burrows-Wheeler transform laid out as miners lay it out: each buffer follows a pad, and the
// output is left at another stride. One group takes a buffer, and ranks each suffix by comparing it
// with all the others, so it is plain and slow. strided_bwt.json describes it.

#define PAD 128

bool goes_before(global const uchar* bytes, uint size, uint a, uint b) {
  uint same = 0;
  while (max(a, b) + same < size && bytes[a + same] == bytes[b + same]) ++same;
  if (max(a, b) + same == size) return a > b;
  return bytes[a + same] < bytes[b + same];
}

kernel void bwt(global const uchar* data, global const uint* sizes, uint stride, global uint* order,
                global uchar* out) {
  const size_t buffer = get_group_id(0);
  const uint size = sizes[buffer];
  global const uchar* bytes = data + buffer * stride + PAD;
  order += buffer * stride;
  for (uint begin = get_local_id(0); begin <= size; begin += get_local_size(0)) {
    uint row = 0;
    for (uint other = 0; other <= size; ++other) row += goes_before(bytes, size, other, begin);
    order[row] = begin;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  // The pad's last byte is the sentinel.
  for (uint row = get_local_id(0); row <= size; row += get_local_size(0)) {
    out[buffer * stride * 8 + row] = (bytes - 1)[order[row]];
  }
}

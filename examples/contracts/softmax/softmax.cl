// A group for each row. WG is the group's size, which may be any.

// Gives every work-item the maximum or the sum of all their values.
float across_group(float value, bool takes_maximum, local float* parts) {
  const int item = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);  // The previous result has been read.
  parts[item] = value;
  for (int size = WG; size > 1; size = (size + 1) / 2) {
    const int other = item + (size + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (other < size)
      parts[item] = takes_maximum ? fmax(parts[item], parts[other]) : parts[item] + parts[other];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return parts[0];
}

kernel void softmax(global const float* x, global float* y, int cols) {
  local float parts[WG];
  x += get_group_id(0) * cols;
  y += get_group_id(0) * cols;
  float largest = x[0];
  for (int col = get_local_id(0); col < cols; col += WG) largest = fmax(largest, x[col]);
  largest = across_group(largest, true, parts);
  float total = 0;
  for (int col = get_local_id(0); col < cols; col += WG) total += exp(x[col] - largest);
  total = across_group(total, false, parts);
  for (int col = get_local_id(0); col < cols; col += WG) y[col] = exp(x[col] - largest) / total;
}

// One step of heat diffusion. A work-item walks down ROWS cells of one column.

kernel void diffuse(global const float* heat, global float* next, int height, int width,
                    float rate) {
  const int groups_across = (width + get_local_size(0) - 1) / get_local_size(0);
  const int col = get_group_id(0) % groups_across * get_local_size(0) + get_local_id(0);
  const int first = get_group_id(0) / groups_across * ROWS;
  if (col >= width) return;
  for (int row = first; row < first + ROWS && row < height; ++row) {
    const size_t at = (size_t)row * width + col;
    const float around = heat[row > 0 ? at - width : at] +
                         heat[row + 1 < height ? at + width : at] + heat[col > 0 ? at - 1 : at] +
                         heat[col + 1 < width ? at + 1 : at];
    next[at] = heat[at] + rate * (around - 4 * heat[at]);
  }
}

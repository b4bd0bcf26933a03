// One step of heat diffusion. A work-item walks down ROWS cells of one column.
#include <hip/hip_runtime.h>

__global__ void diffuse(const float* heat, float* next, int height, int width, float rate) {
  const int groups_across = (width + blockDim.x - 1) / blockDim.x;
  const int col = blockIdx.x % groups_across * blockDim.x + threadIdx.x;
  const int first = blockIdx.x / groups_across * ROWS;
  if (col >= width) return;
  for (int row = first; row < first + ROWS && row < height; ++row) {
    const size_t at = (size_t)row * width + col;
    const float around = heat[row > 0 ? at - width : at] +
                         heat[row + 1 < height ? at + width : at] + heat[col > 0 ? at - 1 : at] +
                         heat[col + 1 < width ? at + 1 : at];
    next[at] = heat[at] + rate * (around - 4 * heat[at]);
  }
}

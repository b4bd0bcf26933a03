// A group computes a square of c, TILE wide, from squares of a and b that it keeps in shared
// memory. A work-item has ROWS items of one column.
#include <hip/hip_runtime.h>

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float from_a[TILE][TILE];
  __shared__ float from_b[TILE][TILE];
  const int groups_across = (n + TILE - 1) / TILE;
  const size_t top = blockIdx.x / groups_across * TILE;
  const int x = threadIdx.x;
  const int first_y = threadIdx.y * ROWS;
  const int col = blockIdx.x % groups_across * TILE + x;
  float sums[ROWS] = {0};
  for (size_t start = 0; start < k; start += TILE) {
    for (int y = first_y; y < first_y + ROWS; ++y) {
      from_a[y][x] = top + y < m && start + x < k ? a[(top + y) * k + start + x] : 0;
      from_b[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0;
    }
    __syncthreads();
    for (int step = 0; step < TILE; ++step) {
      for (int own = 0; own < ROWS; ++own)
        sums[own] += from_a[first_y + own][step] * from_b[step][x];
    }
    __syncthreads();
  }
  for (int own = 0; own < ROWS; ++own) {
    if (top + first_y + own < m && col < n) c[(top + first_y + own) * n + col] = sums[own];
  }
}

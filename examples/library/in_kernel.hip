// Lockstep's in-kernel functions in a program of your own. Build it with -I PREFIX/include.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#define WG 4
#define ITEMS 2
typedef float ACC;
#define OP(a, b) ((a) + (b))
#define IDENTITY 0.0f
typedef float K;
#define LESS(a, b) ((a) < (b))
#include "lockstep/standalone.hip"
// These need all of the above.
#include "lockstep/block_sort.hip"
#include "lockstep/wg_reduce.hip"

// Sorts the group's items, and gives each as a share of their sum.
extern "C" __global__ void sorted_shares(float* items) {
  __shared__ GroupSortScratch sort_scratch;
  __shared__ WgReduceScratch sum_scratch;
  items += (blockIdx.x * WG + threadIdx.x) * ITEMS;
  float keys[ITEMS] = {items[0], items[1]};
  group_sort(keys, WG * ITEMS, &sort_scratch);
  const float sum = wg_reduce(keys[0] + keys[1], &sum_scratch);
  for (int held = 0; held < ITEMS; ++held) items[held] = keys[held] / sum;
}

// Lockstep's in-kernel functions in a program of your own. Build it with -I PREFIX/include.
#define WG 4
#define ITEMS 2
typedef float ACC;
#define OP(a, b) ((a) + (b))
#define IDENTITY 0.0f
typedef float K;
#define LESS(a, b) ((a) < (b))
#include "lockstep/standalone.cl"
// These need all of the above.
#include "lockstep/block_sort.cl"
#include "lockstep/wg_reduce.cl"

// Sorts the group's items, and gives each as a share of their sum.
kernel void sorted_shares(global float* items) {
  local GroupSortScratch sort_scratch;
  local WgReduceScratch sum_scratch;
  items += get_global_id(0) * ITEMS;
  float keys[ITEMS] = {items[0], items[1]};
  group_sort(keys, WG * ITEMS, &sort_scratch);
  const float sum = wg_reduce(keys[0] + keys[1], &sum_scratch);
  for (int held = 0; held < ITEMS; ++held) items[held] = keys[held] / sum;
}

// A group for each row. WG is the group's size, which may be any.
#include <hip/hip_runtime.h>

// Gives every work-item the maximum or the sum of all their values.
__device__ float across_group(float value, bool takes_maximum, float* parts) {
  const int item = threadIdx.x;
  __syncthreads();  // The previous result has been read.
  parts[item] = value;
  for (int size = WG; size > 1; size = (size + 1) / 2) {
    const int other = item + (size + 1) / 2;
    __syncthreads();
    if (other < size)
      parts[item] = takes_maximum ? fmaxf(parts[item], parts[other]) : parts[item] + parts[other];
  }
  __syncthreads();
  return parts[0];
}

__global__ void softmax(const float* x, float* y, int cols) {
  __shared__ float parts[WG];
  x += (size_t)blockIdx.x * cols;
  y += (size_t)blockIdx.x * cols;
  float largest = x[0];
  for (int col = threadIdx.x; col < cols; col += WG) largest = fmaxf(largest, x[col]);
  largest = across_group(largest, true, parts);
  float total = 0;
  for (int col = threadIdx.x; col < cols; col += WG) total += expf(x[col] - largest);
  total = across_group(total, false, parts);
  for (int col = threadIdx.x; col < cols; col += WG) y[col] = expf(x[col] - largest) / total;
}

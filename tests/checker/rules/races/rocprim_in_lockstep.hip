// In rocPRIM's headers, the active lanes sync around each volatile access.
//
// device: hip:sim64
// groups: 1
// group size: 64
// kind: race

#include <rocprim/functional.hpp>
#include <rocprim/warp/warp_scan.hpp>

__global__ void right(int* a, int* b) {
  const int t = threadIdx.x;
  using Scan = rocprim::warp_scan<int, 7>;
  __shared__ Scan::storage_type storage;
  if (t < 7) Scan().inclusive_scan(1, a[t], storage);
}

__global__ void wrong(int* a, int* b) {
  const int t = threadIdx.x;
  volatile __shared__ int s[7];
  if (t < 7) s[t] = 1;         // finding
  if (t < 6) a[t] = s[t + 1];  // finding
}

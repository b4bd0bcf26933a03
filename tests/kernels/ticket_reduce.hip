// A right reduce in which the last group to finish adds up the totals. It has no barriers.
extern "C" __global__ void clear_tickets(u32* tickets) { *tickets = 0; }

extern "C" __global__ void reduce(const T* in, ACC* out, ACC* totals, u32* tickets, u32 n,
                                  ACC empty_result) {
  ACC total = IDENTITY;
  for (u32 index = blockIdx.x; index < n; index += gridDim.x) total = OP(total, (ACC)in[index]);
  totals[blockIdx.x] = total;
  __threadfence();
  if (atomicAdd(tickets, 1) != gridDim.x - 1) return;
  __threadfence();
  ACC result = IDENTITY;
  for (u32 group = 0; group < gridDim.x; ++group) result = OP(result, totals[group]);
  *out = n == 0 ? empty_result : result;
}

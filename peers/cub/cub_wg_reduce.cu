// BlockReduce, then a broadcast, in a kernel shaped like Lockstep's own: one item a work-item.
// algo=tree is CUB's raking algorithm; otherwise it uses warp reductions, its default.

#include <cub/block/block_reduce.cuh>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

template <class T, int size, cub::BlockReduceAlgorithm algorithm>
__global__ __launch_bounds__(size) void block_sum(const T* in, T* out, unsigned n) {
  using BlockReduce = cub::BlockReduce<T, size, algorithm>;
  __shared__ typename BlockReduce::TempStorage storage;
  __shared__ T shared_total;
  const unsigned index = blockIdx.x * size + threadIdx.x;
  const T total = BlockReduce(storage).Sum(index < n ? in[index] : T{0});
  if (threadIdx.x == 0) shared_total = total;
  __syncthreads();
  if (index < n) out[index] = shared_total;
}

template <class T>
class BlockSum : public CubOperation {
 public:
  explicit BlockSum(const Request& request)
      : CubOperation(request),
        size_(request.axes.at("wg") == "auto" ? 256 : std::stoi(request.axes.at("wg"))),
        kernel_(request.axes.at("algo") == "tree"
                    ? kernel_for<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>(size_)
                    : kernel_for<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(size_)) {}

  void enqueue(const Arguments& arguments) override {
    if (n == 0) return;
    kernel_<<<(n - 1) / size_ + 1, size_, 0, stream>>>(arguments.buffers.at("in").pointer<T>(),
                                                       arguments.buffers.at("out").pointer<T>(), n);
    check(cudaGetLastError());
  }

  std::uint64_t addition_depth() const override { return size_ / 32 + 6; }

 private:
  using Kernel = void (*)(const T*, T*, unsigned);

  template <cub::BlockReduceAlgorithm algorithm>
  static Kernel kernel_for(int size) {
    const std::map<int, Kernel> kernels = {{64, block_sum<T, 64, algorithm>},
                                           {128, block_sum<T, 128, algorithm>},
                                           {256, block_sum<T, 256, algorithm>},
                                           {512, block_sum<T, 512, algorithm>},
                                           {1024, block_sum<T, 1024, algorithm>}};
    return kernels.at(size);
  }

  int size_;
  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Operation> prepare_wg_reduce(const Request& request) {
  return make_for_type<BlockSum>(request);
}

}  // namespace lockstep::cub_peer

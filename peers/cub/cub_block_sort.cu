// CUB's block sorts on tiles of 2048 u32 keys. algo=merge is BlockMergeSort. The others are
// BlockRadixSort: on 6 bits a pass for algo=bitonic, and otherwise on 5, its best. All are stable.

#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

constexpr int tile = 2048;
constexpr int by_merging = 0;

template <int size, int bits, bool has_values>
__global__ __launch_bounds__(size) void sort_tiles(const unsigned* in, unsigned* out,
                                                   const unsigned* values_in, unsigned* values_out,
                                                   int n) {
  constexpr int items = tile / size;
  using Value = std::conditional_t<has_values, unsigned, cub::NullType>;
  using Load =
      cub::BlockLoad<unsigned, size, items,
                     has_values ? cub::BLOCK_LOAD_WARP_TRANSPOSE : cub::BLOCK_LOAD_STRIPED>;
  using Store = cub::BlockStore<unsigned, size, items,
                                bits == by_merging ? cub::BLOCK_STORE_WARP_TRANSPOSE
                                                   : cub::BLOCK_STORE_STRIPED>;
  using Sort = std::conditional_t<
      bits == by_merging, cub::BlockMergeSort<unsigned, size, items, Value>,
      cub::BlockRadixSort<unsigned, size, items, Value, bits == by_merging ? 4 : bits>>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Sort::TempStorage sort;
    typename Store::TempStorage store;
  } storage;
  const int first = blockIdx.x * tile;
  const int count = min(n - first, tile);
  const auto load = [&](const unsigned* from, unsigned(&to)[items]) {
    count == tile ? Load(storage.load).Load(from + first, to)
                  : Load(storage.load).Load(from + first, to, count, ~0U);
    if (has_values) __syncthreads();
  };
  const auto store = [&](unsigned* to, unsigned(&from)[items]) {
    if (bits == by_merging) __syncthreads();
    count == tile ? Store(storage.store).Store(to + first, from)
                  : Store(storage.store).Store(to + first, from, count);
  };

  unsigned keys[items];
  [[maybe_unused]] Value values[items];
  load(in, keys);
  if constexpr (has_values) load(values_in, values);
  if constexpr (bits == by_merging) {
    Sort(storage.sort).StableSort(keys, values, cuda::std::less<>());
  } else if constexpr (has_values) {
    Sort(storage.sort).SortBlockedToStriped(keys, values);
  } else {
    Sort(storage.sort).SortBlockedToStriped(keys);
  }
  store(out, keys);
  if constexpr (has_values) store(values_out, values);
}

class TileSort : public CubOperation {
 public:
  explicit TileSort(const Request& request)
      : CubOperation(request),
        size_(request.axes.at("wg") == "auto" ? 64 : std::stoi(request.axes.at("wg"))),
        has_values_(request.axes.at("values") != "none") {
    const std::string& algo = request.axes.at("algo");
    kernel_ = algo == "merge"     ? kernel_for<by_merging>()
              : algo == "bitonic" ? kernel_for<6>()
                                  : kernel_for<5>();
  }

  void enqueue(const Arguments& arguments) override {
    if (n == 0) return;
    const auto pointer = [&](const char* name, bool exists) {
      return exists ? arguments.buffers.at(name).pointer<unsigned>() : nullptr;
    };
    kernel_<<<(n - 1) / tile + 1, size_, 0, stream>>>(pointer("in", true), pointer("out", true),
                                                      pointer("values_in", has_values_),
                                                      pointer("values_out", has_values_), n);
    check(cudaGetLastError());
  }

  std::map<std::string, std::string> resolved() const override {
    return {{"wg", std::to_string(size_)}, {"items", std::to_string(tile / size_)}};
  }

 private:
  using Kernel = void (*)(const unsigned*, unsigned*, const unsigned*, unsigned*, int);

  template <int bits>
  Kernel kernel_for() const {
    if (size_ == 32) return has_values_ ? sort_tiles<32, bits, true> : sort_tiles<32, bits, false>;
    if (size_ == 64) return has_values_ ? sort_tiles<64, bits, true> : sort_tiles<64, bits, false>;
    if (size_ == 128)
      return has_values_ ? sort_tiles<128, bits, true> : sort_tiles<128, bits, false>;
    return has_values_ ? sort_tiles<256, bits, true> : sort_tiles<256, bits, false>;
  }

  int size_;
  bool has_values_;
  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Operation> prepare_block_sort(const Request& request) {
  return std::make_unique<TileSort>(request);
}

}  // namespace lockstep::cub_peer

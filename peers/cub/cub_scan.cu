#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

template <class T>
class PrefixSum : public CubOperation {
 public:
  explicit PrefixSum(const Request& request)
      : CubOperation(request),
        is_exclusive_(request.axes.at("mode") == "exclusive"),
        has_init_(request.axes.at("init") != "none") {
    run(nullptr, nullptr, nullptr, T{0});
  }

  void enqueue(const Arguments& arguments) override {
    T init{0};
    if (has_init_) std::memcpy(&init, &arguments.values.at("init"), sizeof init);
    run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
        arguments.buffers.at("out").pointer<T>(), init);
  }

  // A bound, not CUB's statement: two additions a tile, and tiles of at least 512 items.
  std::uint64_t addition_depth() const override { return n / 256 + 128; }

 private:
  // CUB picks its tuned policies when it recognises the operator as `plus<>`.
  void run(void* storage, T* in, T* out, T init) {
    const cuda::std::plus<> add;
    using cub::DeviceScan;
    if (is_exclusive_) {
      check(DeviceScan::ExclusiveScan(storage, storage_bytes, in, out, add, init, n, stream));
#if CUB_HAS_INCLUSIVE_INIT
    } else if (has_init_) {
      check(DeviceScan::InclusiveScanInit(storage, storage_bytes, in, out, add, init, n, stream));
#endif
    } else {
      check(DeviceScan::InclusiveSum(storage, storage_bytes, in, out, n, stream));
    }
  }

  bool is_exclusive_;
  bool has_init_;
};

}  // namespace

std::unique_ptr<Operation> prepare_scan(const Request& request) {
  return make_for_type<PrefixSum>(request);
}

}  // namespace lockstep::cub_peer

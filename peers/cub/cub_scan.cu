#include <cuda_fp16.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

// CUB picks its tuned policies only for operators that it recognises.
#if CUB_VERSION >= 200800
using Larger = cuda::maximum<>;
#else
using Larger = cub::Max;
#endif

class CubScan : public CubOperation {
 public:
  using CubOperation::CubOperation;

  // A bound, not CUB's statement: two additions a tile, and tiles of at least 512 items.
  std::uint64_t addition_depth() const override { return n / 256 + 128; }
};

template <class T>
class PrefixSum : public CubScan {
 public:
  explicit PrefixSum(const Request& request)
      : CubScan(request),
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

 private:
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

/// Inclusive, and from no initial value.
template <class T, class Acc, class Operator>
class PlainScan : public CubScan {
 public:
  explicit PlainScan(const Request& request) : CubScan(request) { run(nullptr, nullptr, nullptr); }

  bool takes_nan() const override { return !std::is_same_v<Operator, Larger>; }

  void enqueue(const Arguments& arguments) override {
    run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
        arguments.buffers.at("out").pointer<Acc>());
  }

 private:
  void run(void* storage, T* in, Acc* out) {
    const auto scan = [&](auto items) {
      check(cub::DeviceScan::InclusiveScan(storage, storage_bytes, items, out, Operator(), n,
                                           stream));
    };
    if constexpr (std::is_same_v<T, Acc>) {
      scan(in);
    } else {
      scan(thrust::make_transform_iterator(in, ConvertTo<Acc>()));
    }
  }
};

}  // namespace

std::unique_ptr<Operation> prepare_scan(const Request& request) {
  using Add = cuda::std::plus<>;
  const std::string& type = request.axes.at("type");
  if (request.axes.at("op") == "max") {
    if (type == "i32") return std::make_unique<PlainScan<int, int, Larger>>(request);
    return std::make_unique<PlainScan<float, float, Larger>>(request);
  }
  if (type == "u8") return std::make_unique<PlainScan<unsigned char, unsigned, Add>>(request);
  if (type == "f16") return std::make_unique<PlainScan<__half, float, Add>>(request);
  if (request.axes.at("acc") != type)
    return std::make_unique<PlainScan<int, long long, Add>>(request);
  return make_for_type<PrefixSum>(request);
}

}  // namespace lockstep::cub_peer

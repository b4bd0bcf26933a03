#include <cub/device/device_reduce.cuh>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

template <class T>
class DeviceSum : public CubOperation {
 public:
  explicit DeviceSum(const Request& request) : CubOperation(request) {
    run(nullptr, nullptr, nullptr);
  }

  void enqueue(const Arguments& arguments) override {
    run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
        arguments.buffers.at("out").pointer<T>());
  }

  // A bound, not CUB's statement: its groups have at least 128 threads.
  std::uint64_t addition_depth() const override { return n / 128 + 256; }

 private:
  void run(void* storage, T* in, T* out) {
    check(cub::DeviceReduce::Sum(storage, storage_bytes, in, out, n, stream));
  }
};

template <class T>
class DeviceMin : public CubOperation {
 public:
  explicit DeviceMin(const Request& request) : CubOperation(request) {
    run(nullptr, nullptr, nullptr);
  }

  bool takes_nan() const override { return false; }

  void enqueue(const Arguments& arguments) override {
    run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
        arguments.buffers.at("out").pointer<T>());
  }

 private:
  void run(void* storage, T* in, T* out) {
    check(cub::DeviceReduce::Min(storage, storage_bytes, in, out, n, stream));
  }
};

}  // namespace

std::unique_ptr<Operation> prepare_reduce(const Request& request) {
  if (request.axes.at("op") == "min") {
    if (request.axes.at("type") == "f32") return std::make_unique<DeviceMin<float>>(request);
    return std::make_unique<DeviceMin<long long>>(request);
  }
  return make_for_type<DeviceSum>(request);
}

}  // namespace lockstep::cub_peer

#include <cub/device/device_select.cuh>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

template <class T>
struct Below {
  T threshold;
  __device__ bool operator()(T item) const { return item < threshold; }
};

template <class T>
class Selection : public CubOperation {
 public:
  explicit Selection(const Request& request)
      : CubOperation(request), is_in_place_(request.axes.at("in_place") == "true") {
    run(nullptr, nullptr, nullptr, nullptr, {});
  }

  void enqueue(const Arguments& arguments) override {
    Below<T> below;
    std::memcpy(&below.threshold, &arguments.values.at("threshold"), sizeof(T));
    run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
        arguments.buffers.at("out").pointer<T>(),
        arguments.buffers.at("count").pointer<long long>(), below);
  }

 private:
  void run(void* storage, T* in, T* out, long long* count, Below<T> below) {
    check(is_in_place_
              ? cub::DeviceSelect::If(storage, storage_bytes, in, count, n, below, stream)
              : cub::DeviceSelect::If(storage, storage_bytes, in, out, count, n, below, stream));
  }

  bool is_in_place_;
};

}  // namespace

std::unique_ptr<Operation> prepare_select(const Request& request) {
  return make_for_type<Selection>(request);
}

}  // namespace lockstep::cub_peer

// AMD's rocPRIM as a peer, with its own tuning. It has been compiled, and has never been run.

#include <hip/hip_runtime.h>

#include <cstring>
#include <iostream>
#include <rocprim/rocprim.hpp>
#include <stdexcept>

#include "peers/domain.hpp"
#include "peers/gpu_code.hpp"

namespace {

using namespace lockstep::plugin;

void check(hipError_t status) {
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorName(status));
}

std::string current_architecture() {
  int device = 0;
  hipDeviceProp_t properties{};
  check(hipGetDevice(&device));
  check(hipGetDeviceProperties(&properties, device));
  return properties.gcnArchName;
}

template <class T>
struct Below {
  T threshold;
  __device__ bool operator()(const T& item) const { return item < threshold; }
};

template <class T>
class Algorithm : public Operation {
 public:
  explicit Algorithm(const Request& request)
      : request_(request),
        stream_(static_cast<hipStream_t>(request.queue)),
        n_(std::stoull(request.axes.at("n"))) {
    check(run(nullptr, nullptr, nullptr, nullptr, {}));
  }

  // A null pointer would ask for the size again.
  std::uint64_t scratch_bytes() const override { return std::max<std::size_t>(storage_bytes_, 1); }
  bool takes_nan() const override { return request_.suite != "bucket_sort"; }

  void enqueue(const Arguments& arguments) override {
    Below<T> below{};
    std::uint64_t* count = nullptr;
    if (request_.suite == "select") {
      std::memcpy(&below.threshold, &arguments.values.at("threshold"), sizeof(T));
      count = arguments.buffers.at("count").pointer<std::uint64_t>();
    }
    check(run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
              arguments.buffers.at("out").pointer<T>(), count, below));
  }

 private:
  hipError_t run(void* storage, T* in, T* out, std::uint64_t* count, Below<T> below) {
    const rocprim::plus<T> add;
    std::size_t& bytes = storage_bytes_;
    if (request_.suite == "reduce")
      return rocprim::reduce(storage, bytes, in, out, T{0}, n_, add, stream_);
    if (request_.suite == "select")
      return rocprim::select(storage, bytes, in, out, count, n_, below, stream_);
    if (request_.suite == "bucket_sort")
      return rocprim::radix_sort_keys(storage, bytes, in, out, n_, 0, 8 * sizeof(T), stream_);
    if (request_.axes.at("mode") == "exclusive")
      return rocprim::exclusive_scan(storage, bytes, in, out, T{0}, n_, add, stream_);
    return rocprim::inclusive_scan(storage, bytes, in, out, n_, add, stream_);
  }

  Request request_;
  hipStream_t stream_;
  std::size_t n_;
  std::size_t storage_bytes_ = 0;
};

class RocprimPlugin : public Plugin {
 public:
  std::string name() const override { return "rocprim"; }
  std::vector<Offer> offers() const override { return whole_array_offers(); }

  std::string out_of_scope(const Request& request) const override {
    if (request.backend != "hip" || request.vendor != "amd")
      return "rocPRIM runs on AMD GPUs, through the hip backend";
    return outside_plain_domain("the rocPRIM peer", request);
  }

  std::unique_ptr<Operation> prepare(const Request& request) const override {
    require_amd_code(LOCKSTEP_TEXT_OF(BUILT_FOR), current_architecture());
    if (request.axes.at("type") == "f32") return std::make_unique<Algorithm<float>>(request);
    return std::make_unique<Algorithm<unsigned>>(request);
  }
};

}  // namespace

const Plugin* lockstep_plugin_v1() {
  static const RocprimPlugin plugin;
  return &plugin;
}

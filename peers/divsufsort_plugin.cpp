// libdivsufsort as a peer for `bwt`, on the host: one buffer a thread, on every core.

#include <divsufsort.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <stdexcept>

#include "peers/plugin.hpp"

namespace {

using namespace lockstep::plugin;
using std::uint32_t;
using std::uint64_t;

uint64_t usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? static_cast<uint64_t>(CPU_COUNT(&allowed))
             : 1;
}

class Transform : public Operation {
 public:
  explicit Transform(const Request& request)
      : is_inverse_(request.axes.at("direction") == "inverse"),
        n_(std::stoull(request.axes.at("n"))),
        lead_(std::stoull(request.axes.at("lead"))),
        stride_(count_or(request, "stride", lead_ + n_ + (is_inverse_ ? 1 : 0))),
        out_stride_(count_or(request, "out_stride", n_ + (is_inverse_ ? 0 : 1))),
        threads_(std::clamp<uint64_t>(count_or(request, "batch", 1), 1, usable_cores())) {}

  /// A suffix array for each thread, so that none is allocated inside a sample.
  [[nodiscard]] uint64_t scratch_bytes() const override {
    return threads_ * (n_ + 1) * sizeof(saidx_t);
  }

  void enqueue(const Arguments& arguments) override {
    std::atomic<uint64_t> next = 0;
    const auto work = [&](uint64_t thread) {
      saidx_t* suffixes = arguments.scratch.pointer<saidx_t>() + thread * (n_ + 1);
      for (uint64_t buffer = next++; buffer < arguments.buffers.at("sizes").count;
           buffer = next++) {
        transform(arguments, buffer, suffixes);
      }
    };
    std::vector<std::future<void>> helpers;
    for (uint64_t thread = 1; thread < threads_; ++thread)
      helpers.push_back(std::async(std::launch::async, work, thread));
    work(0);
    for (auto& helper : helpers) helper.get();
  }

 private:
  static uint64_t count_or(const Request& request, const std::string& axis, uint64_t otherwise) {
    return request.axes.at(axis) == "auto" ? otherwise : std::stoull(request.axes.at(axis));
  }

  void transform(const Arguments& arguments, uint64_t buffer, saidx_t* suffixes) const {
    const auto size =
        static_cast<saidx_t>(arguments.buffers.at("sizes").pointer<uint32_t>()[buffer]);
    const sauchar_t* in =
        arguments.buffers.at("in").pointer<sauchar_t>() + buffer * stride_ + lead_;
    sauchar_t* out = arguments.buffers.at("out").pointer<sauchar_t>() + buffer * out_stride_;
    if (is_inverse_) {
      const auto primary =
          static_cast<saidx_t>(arguments.buffers.at("primary").pointer<uint32_t>()[buffer]);
      // The library takes no sentinel, and can work in place.
      std::copy(in + primary + 1, in + size + 1, std::copy(in, in + primary, out));
      if (inverse_bw_transform(out, out, suffixes, size, primary) != 0)
        throw std::runtime_error("inverse_bw_transform failed");
      return;
    }
    const saidx_t primary = divbwt(in, out, suffixes, size);
    if (primary < 0) throw std::runtime_error("divbwt failed");
    // The library leaves the sentinel out.
    std::copy_backward(out + primary, out + size, out + size + 1);
    out[primary] = 0;
    arguments.buffers.at("primary").pointer<uint32_t>()[buffer] = static_cast<uint32_t>(primary);
  }

  bool is_inverse_;
  uint64_t n_;
  uint64_t lead_;
  uint64_t stride_;
  uint64_t out_stride_;
  uint64_t threads_;
};

class DivsufsortPlugin : public Plugin {
 public:
  [[nodiscard]] std::string name() const override { return "divsufsort"; }
  [[nodiscard]] std::vector<Offer> offers() const override { return {{"bwt", {"direction"}}}; }

  [[nodiscard]] std::string out_of_scope(const Request& request) const override {
    return request.backend == "cpu" ? "" : "libdivsufsort runs on the host, as -d cpu";
  }

  [[nodiscard]] std::unique_ptr<Operation> prepare(const Request& request) const override {
    return std::make_unique<Transform>(request);
  }
};

}  // namespace

const Plugin* lockstep_plugin_v1() {
  static const DivsufsortPlugin plugin;
  return &plugin;
}

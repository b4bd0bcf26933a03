#pragma once

#include <chrono>
#include <future>
#include <memory>

#include "backends/hip/hip_api.hpp"

namespace lockstep::hip {

/// Blocks a stream until released, so that the host's time between launches is not measured.
/// It gives way by itself after a while, or work that waits on the stream would hang.
class StreamHold {
 public:
  explicit StreamHold(hipStream_t stream) {
    auto wait = std::make_unique<std::future<void>>(released_.get_future());
    LOCKSTEP_HIP(hipStreamAddCallback, stream, &StreamHold::block, wait.get(), 0);
    static_cast<void>(wait.release());  // `block` owns it now.
  }

  /// False if the hold had already given way.
  bool release() {
    released_.set_value();
    return std::chrono::steady_clock::now() - start_ < patience;
  }

 private:
  static constexpr std::chrono::seconds patience{2};

  static void block(hipStream_t /*stream*/, hipError_t /*status*/, void* data) {
    const std::unique_ptr<std::future<void>> wait(static_cast<std::future<void>*>(data));
    wait->wait_for(patience);
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::promise<void> released_;
};

}  // namespace lockstep::hip

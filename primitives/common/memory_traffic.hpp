#pragma once

#include "primitives/shape.hpp"

namespace lockstep {

/// Plain memory traffic: a copy to measure the ceiling, and a sweep to empty the cache. On a device
/// without kernels, the host's cores do the work.
class MemoryTraffic {
 public:
  /// Buffers are whole allocations of a multiple of this many bytes.
  static constexpr u64 granule = 1 << 20;

  explicit MemoryTraffic(Device& device);

  void enqueue_copy(const Buffer& in, const Buffer& out);
  /// Reads and writes every cache line.
  void enqueue_touch(const Buffer& buffer);

 private:
  [[nodiscard]] Launch launch_over(const Buffer& buffer) const;

  Device& device_;
  Shape shape_;
  std::unique_ptr<Kernel> copy_;
  std::unique_ptr<Kernel> touch_;
};

}  // namespace lockstep

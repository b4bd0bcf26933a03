// The caller's own queues and memory, without any vendor's header.
#pragma once

#include "core/device.hpp"

namespace lockstep {

/// An in-order `cl_command_queue`.
std::unique_ptr<Device> wrap_opencl(void* queue, const DeviceOptions& options = {});
/// A `hipStream_t` or `cudaStream_t` of the calling thread's current GPU; null is the default
/// stream. It must outlive the Device.
std::unique_ptr<Device> wrap_hip(void* stream, const DeviceOptions& options = {});

/// `count` elements of a `cl_mem` or at a device pointer, from element `offset` on.
inline Buffer native_buffer(const void* memory, ElementType type, u64 count, u64 offset = 0) {
  return {const_cast<void*>(memory), type, offset, count};
}

}  // namespace lockstep

// Which commands of a timed sample get events.
#pragma once

#include <utility>

#include "backends/opencl/opencl_program.hpp"

namespace lockstep::opencl {

/// The events of a timed sample. Each slows its command, by 3 microseconds on an H100.
struct Recording {
  std::vector<Owned<cl_event>> events = {};
  size_t wanted = 0;  ///< commands get events until there are this many
  bool lacks_latest = false;
  /// While the queue is held, a launch loses nothing by waiting here to learn if it is the last.
  bool defers = false;
  std::function<void()> deferred = {};

  void send_deferred() {
    if (deferred) std::exchange(deferred, nullptr)();
  }
};

/// What a deferred launch needs, which its caller is free to release.
struct Retained {
  Retained(const OpenClKernel& launched, std::span<const KernelArg> arguments)
      : kernel(launched.name()) {
    LOCKSTEP_CL(clRetainKernel, launched.handle.get());
    kernel.handle.reset(launched.handle.get());
    for (const KernelArg& argument : arguments) {
      auto* memory = static_cast<cl_mem>(argument.buffer.handle);
      if (memory == nullptr) continue;
      LOCKSTEP_CL(clRetainMemObject, memory);
      buffers.emplace_back(memory);
    }
  }

  OpenClKernel kernel;
  std::vector<Owned<cl_mem>> buffers;
};

}  // namespace lockstep::opencl

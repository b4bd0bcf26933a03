#pragma once

#include "backends/opencl/opencl_api.hpp"

namespace lockstep::opencl {

/// Host memory of the driver's own, which a GPU writes to directly. The queue must outlive it.
class PinnedPage {
 public:
  static constexpr size_t size = 4096;

  PinnedPage(cl_context context, cl_command_queue queue)
      : queue_(queue),
        memory_(LOCKSTEP_CL_CREATE(clCreateBuffer, context, cl_mem_flags{CL_MEM_ALLOC_HOST_PTR},
                                   size, nullptr)) {
    cl_int status = CL_SUCCESS;
    data_ = clEnqueueMapBuffer(queue, memory_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size,
                               0, nullptr, nullptr, &status);
    check("clEnqueueMapBuffer", status);
  }
  PinnedPage(const PinnedPage&) = delete;
  PinnedPage& operator=(const PinnedPage&) = delete;
  ~PinnedPage() {
    note_release("clEnqueueUnmapMemObject",
                 clEnqueueUnmapMemObject(queue_, memory_.get(), data_, 0, nullptr, nullptr));
  }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  cl_command_queue queue_;
  Owned<cl_mem> memory_;
  void* data_ = nullptr;
};

}  // namespace lockstep::opencl

#pragma once

#include "backends/opencl/opencl_api.hpp"
#include "core/device.hpp"
#include "core/kernel_cache.hpp"

namespace lockstep::opencl {

struct OpenClKernel : Kernel {
  using Kernel::Kernel;
  Owned<cl_kernel> handle;
};

/// Builds programs for one device, through the kernel cache.
class ProgramBuilder {
 public:
  ProgramBuilder(cl_context context, cl_device_id device, const DeviceInfo& info,
                 const DeviceOptions& options);

  [[nodiscard]] std::shared_ptr<const Program> build(const CompilerInput& input) const;

 private:
  [[nodiscard]] Owned<cl_program> from_source(const std::string& source,
                                              const std::string& options) const;
  /// Null if the driver no longer accepts the binary.
  [[nodiscard]] Owned<cl_program> from_binary(const std::string& binary,
                                              const std::string& options) const;

  cl_context context_;
  cl_device_id device_;
  std::string language_;
  KernelCache cache_;
  bool is_oclgrind_;
  bool stores_binaries_;
};

}  // namespace lockstep::opencl

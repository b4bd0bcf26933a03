#pragma once

#include "core/host_device.hpp"

namespace lockstep {

/// Takes any program and any launch, and does nothing. A plan made on it shows what it would need.
class IdleDevice : public HostDevice {
 public:
  using HostDevice::HostDevice;

 private:
  struct AnyProgram : Program {
    [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
      return std::make_unique<Kernel>(name);
    }
  };

  std::shared_ptr<const Program> compile(const CompilerInput& /*input*/) override {
    return std::make_shared<AnyProgram>();
  }
  void enqueue(Kernel& /*kernel*/, const Launch& /*shape*/,
               std::span<const KernelArg> /*arguments*/) override {}
};

}  // namespace lockstep

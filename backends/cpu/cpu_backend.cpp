// The host as a Device. It builds nothing: suites run their reference on its buffers.

#include <fstream>

#include "core/backend.hpp"
#include "core/host_array.hpp"
#include "core/host_device.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace lockstep {
namespace {

class CpuDevice : public HostDevice {
 public:
  using HostDevice::HostDevice;

#ifdef __x86_64__
  bool evict(std::span<const Buffer> buffers) override {
    constexpr u64 line = 64;
    constexpr u64 cheaper_than_a_sweep = 4 << 20;
    const auto is_large = [](const Buffer& b) { return b.byte_count() > cheaper_than_a_sweep; };
    if (std::any_of(buffers.begin(), buffers.end(), is_large)) return false;
    for (const Buffer& buffer : buffers) {
      if (buffer.count == 0) continue;
      for (u64 at = 0; at < buffer.byte_count(); at += line) _mm_clflush(address_of(buffer) + at);
      _mm_clflush(address_of(buffer) + buffer.byte_count() - 1);
    }
    _mm_mfence();
    return true;
  }
#endif

 private:
  std::shared_ptr<const Program> compile(const CompilerInput& /*input*/) override {
    throw Unsupported("kernels", "the cpu device runs the reference only");
  }

  void enqueue(Kernel& /*kernel*/, const Launch& /*shape*/,
               std::span<const KernelArg> /*arguments*/) override {
    throw Unsupported("kernels", "the cpu device runs the reference only");
  }
};

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "host processor";
}

class CpuBackend : public Backend {
 public:
  std::vector<DeviceInfo> list() override {
    DeviceInfo info;
    info.name = processor_name();
    info.platform = "CPU reference";
    info.vendor = "other";
    info.driver = "C++ compiler " __VERSION__;
    info.compute_units = usable_cores();
    info.memory_bytes = info.max_buffer_bytes = host_memory_bytes();
    info.features = {feature::fp16, feature::fp64};
    return {info};
  }

  std::unique_ptr<Device> open(size_t index, const DeviceOptions& options) override {
    return std::make_unique<CpuDevice>(list().at(index), options);
  }
};

}  // namespace
}  // namespace lockstep

lockstep::Backend* lockstep_backend() {
  static lockstep::CpuBackend backend;
  return &backend;
}

#include "backends/hip/gpu_device.hpp"

#include <atomic>

#include "backends/common/release.hpp"
#include "backends/hip/current_gpu.hpp"
#include "backends/hip/gpu_vendor.hpp"
#include "backends/hip/kernel_symbol.hpp"
#include "backends/hip/runtime_compiler.hpp"
#include "backends/hip/stream_hold.hpp"
#include "core/finding.hpp"
#include "core/kernel_cache.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep::hip {
namespace {

template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Takes ownership of a handle that `release` frees on GPU `ordinal`.
template <class Handle>
Shared<Handle> own(Handle handle, int ordinal, const char* name, hipError_t (*release)(Handle)) {
  return {handle, [=](Handle finished) {
            const CurrentGpu current(ordinal, std::nothrow);
            note_release(name, release(finished));
          }};
}

struct GpuKernel : Kernel {
  using Kernel::Kernel;
  Shared<hipModule_t> module;
  hipFunction_t function = nullptr;
  int max_group_size = 0;
};

class GpuProgram : public Program {
 public:
  GpuProgram(int ordinal, GpuCode code) : ordinal_(ordinal), code_(std::move(code)) {
    hipModule_t module = nullptr;
    LOCKSTEP_HIP(hipModuleLoadData, &module, code_.binary.data());
    module_ = own(module, ordinal, "hipModuleUnload", hipModuleUnload);
  }

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
    const CurrentGpu current(ordinal_);
    auto kernel = std::make_unique<GpuKernel>(name);
    kernel->module = module_;
    const hipError_t status = hipModuleGetFunction(
        &kernel->function, module_.get(), kernel_symbol(code_.binary, code_.listing, name).c_str());
    if (status == hipErrorNotFound) throw MissingKernel("the program has no kernel named " + name);
    check("hipModuleGetFunction", status);
    LOCKSTEP_HIP(hipFuncGetAttribute, &kernel->max_group_size,
                 HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function);
    return kernel;
  }

 private:
  int ordinal_;
  GpuCode code_;
  Shared<hipModule_t> module_;
};

class GpuDevice : public Device {
 public:
  GpuDevice(int ordinal, const DeviceInfo& info, const DeviceOptions& options,
            std::optional<hipStream_t> stream)
      : Device(info, options), ordinal_(ordinal), cache_(info, options) {
    const CurrentGpu current(ordinal_);
    if (stream) {
      stream_ = *stream;
    } else {
      LOCKSTEP_HIP(hipStreamCreateWithFlags, &stream_, hipStreamNonBlocking);
      own_stream_ = own(stream_, ordinal_, "hipStreamDestroy", hipStreamDestroy);
    }
  }

  [[nodiscard]] void* native_queue() const override { return stream_; }

  void make_current() override { LOCKSTEP_HIP(hipSetDevice, ordinal_); }
  [[nodiscard]] Buffer locate(const Buffer& buffer) const override { return by_address(buffer); }

  void finish() override {
    const CurrentGpu current(ordinal_);
    wait("hipStreamSynchronize", hipStreamSynchronize(stream_));
  }

  /// Both vendors give pinned memory the same address on the host and on the device.
  u32 ask(const Buffer& /*word*/, const std::function<void(const Buffer&)>& enqueue) override {
    if (!answer_) {
      const CurrentGpu current(ordinal_);
      void* memory = nullptr;
      LOCKSTEP_HIP(hipHostMalloc, &memory, sizeof(u32), hipHostMallocMapped);
      answer_ = own(memory, ordinal_, "hipHostFree", hipHostFree);
    }
    constexpr u32 none = ~u32{0};
    const std::atomic_ref answer(*static_cast<u32*>(answer_.get()));
    answer = none;
    enqueue({answer_.get(), ElementType::u32, 0, 1});
    // Behind other work it waits as the program has told the driver to, which also notices a fault.
    constexpr double longest_watch_ns = 100e3;
    for (const Stopwatch watch; answer == none && watch.nanoseconds() < longest_watch_ns;) continue;
    if (answer == none) finish();
    return answer;
  }

  Sample time(const std::function<void()>& enqueue, TimedWork work) override {
    const CurrentGpu current(ordinal_);
    finish();
    const auto start = make_event();
    const auto stop = make_event();
    std::optional<StreamHold> hold;
    if (!work.synchronises) hold.emplace(stream_);
    Stopwatch host;
    LOCKSTEP_HIP(hipEventRecord, start.get(), stream_);
    enqueue();
    LOCKSTEP_HIP(hipEventRecord, stop.get(), stream_);
    if (hold) {
      host.restart();
      if (!hold->release()) {
        throw FindingError(Finding::Kind::timing,
                           "the work waited on its stream, and did not declare that");
      }
    }
    // The whole device, so that work slipped onto another stream shows on the host's clock.
    wait("hipDeviceSynchronize", hipDeviceSynchronize());
    const double host_ns = host.nanoseconds();
    float milliseconds = 0;
    LOCKSTEP_HIP(hipEventElapsedTime, &milliseconds, start.get(), stop.get());
    return {static_cast<double>(milliseconds) * 1e6, host_ns};
  }

 private:
  static void wait(const char* call, hipError_t status) {
    if (status != hipSuccess) throw DeviceLost(describe_failure(call, status));
  }

  [[nodiscard]] Shared<hipEvent_t> make_event() const {
    hipEvent_t event = nullptr;
    LOCKSTEP_HIP(hipEventCreateWithFlags, &event, timing_event_flags());
    return own(event, ordinal_, "hipEventDestroy", hipEventDestroy);
  }

  static void* address_of(const Buffer& buffer) {
    return static_cast<std::byte*>(buffer.handle) + buffer.byte_offset();
  }

  std::shared_ptr<void> allocate_bytes(u64 bytes) override {
    const CurrentGpu current(ordinal_);
    void* memory = nullptr;
    LOCKSTEP_HIP(hipMalloc, &memory, bytes);
    return own(memory, ordinal_, "hipFree", hipFree);
  }

  void write_bytes(const Buffer& to, const std::byte* from) override {
    const CurrentGpu current(ordinal_);
    // Older HIP declares the source without const.
    LOCKSTEP_HIP(hipMemcpyHtoDAsync, address_of(to), const_cast<std::byte*>(from), to.byte_count(),
                 stream_);
    finish();
  }

  void read_bytes(const Buffer& from, std::byte* to) override {
    const CurrentGpu current(ordinal_);
    finish();
    LOCKSTEP_HIP(hipMemcpyDtoHAsync, to, address_of(from), from.byte_count(), stream_);
    finish();
  }

  void fill_bytes(const Buffer& buffer, u8 byte) override {
    const CurrentGpu current(ordinal_);
    LOCKSTEP_HIP(hipMemsetD8Async, address_of(buffer), byte, buffer.byte_count(), stream_);
  }

  std::shared_ptr<const Program> compile(const CompilerInput& input) override {
    const CurrentGpu current(ordinal_);
    const auto options = compiler_options(info().architecture, input.options);
    // A cache entry is the listing, a zero byte and the binary.
    const std::string entry = cache_.load_or_build(cache_.key(input, join(options, " ")), [&] {
      const GpuCode code = compile_either_way(input, options);
      return code.listing.substr(0, code.listing.find('\0')) + '\0' + code.binary;
    });
    const size_t end = entry.find('\0');
    return std::make_shared<GpuProgram>(ordinal_,
                                        GpuCode{entry.substr(end + 1), entry.substr(0, end)});
  }

  void enqueue(Kernel& kernel, const Launch& shape, std::span<const KernelArg> arguments) override {
    constexpr size_t most_arguments = 64;
    if (arguments.size() > most_arguments) throw UsageError("a kernel takes at most 64 arguments");
    std::array<u64, most_arguments> values{};
    std::array<void*, most_arguments> addresses{};
    for (size_t index = 0; index < arguments.size(); ++index) {
      const KernelArg& argument = arguments[index];
      if (argument.kind == KernelArg::Kind::local) throw UsageError("HIP has no local arguments");
      values[index] = argument.kind == KernelArg::Kind::pointer
                          ? reinterpret_cast<std::uintptr_t>(address_of(argument.buffer))
                          : argument.value.bits;
      addresses[index] = &values[index];
    }

    const CurrentGpu current(ordinal_);
    const auto& target = static_cast<const GpuKernel&>(kernel);
    const bool fits = shape.group_size.total() <= static_cast<u64>(target.max_group_size);
    const hipError_t status =
        fits ? launch_kernel(target.function, shape, stream_, addresses.data(), info())
             : hipErrorLaunchOutOfResources;
    if (status == hipSuccess) return;
    finish();  // An earlier launch's fault can surface here.
    if (status == hipErrorLaunchOutOfResources) {
      throw Unsupported("resources",
                        fmt::format("{} was refused a group of {}; its limit is {}", kernel.name(),
                                    shape.group_size.text(), target.max_group_size));
    }
    check("hipModuleLaunchKernel", status);
  }

  int ordinal_;
  KernelCache cache_;
  hipStream_t stream_ = nullptr;
  Shared<hipStream_t> own_stream_;
  std::shared_ptr<void> answer_;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(int ordinal, const DeviceInfo& info,
                                        const DeviceOptions& options,
                                        std::optional<hipStream_t> stream) {
  return std::make_unique<GpuDevice>(ordinal, info, options, stream);
}

}  // namespace lockstep::hip

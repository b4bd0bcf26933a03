// The simulator as a Device: host memory, the host compiler, and launches run by the Scheduler.

#include <ffi.h>
#include <fmt/format.h>

#include "backends/common/host_device.hpp"
#include "backends/common/kernel_cache.hpp"
#include "backends/hip/sim/scheduler.hpp"
#include "core/backend.hpp"
#include "core/host_array.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lockstep::sim {
namespace {

struct SimKernel : Kernel {
  SimKernel(const std::string& name, std::shared_ptr<const SimulatedModule> owner)
      : Kernel(name), module(std::move(owner)), entry(module->entry_point(name)) {}

  std::shared_ptr<const SimulatedModule> module;
  void* entry;
};

class SimProgram : public Program {
 public:
  explicit SimProgram(std::string binary)
      : module_(std::make_shared<SimulatedModule>(std::move(binary))) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
    return std::make_unique<SimKernel>(name, module_);
  }

 private:
  std::shared_ptr<const SimulatedModule> module_;
};

ffi_type* ffi_type_of(const KernelArg& argument) {
  if (argument.kind == KernelArg::Kind::pointer) return &ffi_type_pointer;
  if (argument.value.type == ElementType::f32) return &ffi_type_float;
  if (argument.value.type == ElementType::f64) return &ffi_type_double;
  if (argument.value.type == ElementType::i8) return &ffi_type_sint8;
  if (argument.value.type == ElementType::i16) return &ffi_type_sint16;
  return &ffi_type_uint64;
}

std::vector<fs::path> compiler_programs() {
  const fs::path driver = host_compiler();
  return {driver, trim(run_command({{driver, "-print-prog-name=cc1plus"}}).output)};
}

class SimDevice : public HostDevice {
 public:
  SimDevice(const DeviceInfo& info, const DeviceOptions& options)
      : HostDevice(info, options), cache_(info, options, compiler_programs()) {}

  void reseed(u64 seed) override {
    seed_ = seed;
    launches_ = 0;
  }

 private:
  std::shared_ptr<const Program> compile(const std::string& source,
                                         const std::string& options) override {
    const std::string key = cache_.key(source, options + " " + std::string(host_compiler_flags));
    return std::make_shared<SimProgram>(
        cache_.load_or_build(key, [&] { return compile_for_host(source, options); }));
  }

  void enqueue(Kernel& kernel, const Launch& shape, std::span<const KernelArg> arguments) override {
    const auto& target = static_cast<const SimKernel&>(kernel);
    std::vector<u64> values(arguments.size());
    std::vector<void*> addresses;
    std::vector<ffi_type*> types;
    std::vector<MemoryRange> buffers;
    for (size_t index = 0; index < arguments.size(); ++index) {
      const KernelArg& argument = arguments[index];
      if (argument.kind == KernelArg::Kind::local) throw UsageError("HIP has no local arguments");
      values[index] = argument.value.bits;
      if (argument.kind == KernelArg::Kind::pointer) {
        values[index] = reinterpret_cast<std::uintptr_t>(address_of(argument.buffer));
        buffers.push_back({values[index], argument.buffer.byte_count()});
      }
      addresses.push_back(&values[index]);
      types.push_back(ffi_type_of(argument));
    }
    ffi_cif signature;
    if (ffi_prep_cif(&signature, FFI_DEFAULT_ABI, static_cast<unsigned>(types.size()),
                     &ffi_type_void, types.data()) != FFI_OK) {
      throw DeviceError("ffi_prep_cif refused the arguments of " + kernel.name());
    }
    const auto work_item = [&] {
      ffi_call(&signature, reinterpret_cast<void (*)()>(target.entry), nullptr, addresses.data());
    };
    scheduler_.run({*target.module, shape, work_item, buffers, info().wave_width,
                    random_at(seed_, launches_++)});
  }

  KernelCache cache_;
  Scheduler scheduler_;
  u64 seed_ = 0;
  u64 launches_ = 0;
};

class SimBackend : public Backend {
 public:
  std::vector<DeviceInfo> list() override {
    const std::string compiler = first_line(run_command({{host_compiler(), "--version"}}).output);
    return {describe(32, compiler), describe(64, compiler)};
  }

  std::unique_ptr<Device> open(size_t index, const DeviceOptions& options) override {
    return std::make_unique<SimDevice>(list().at(index), options);
  }

 private:
  static DeviceInfo describe(u64 wave_width, const std::string& compiler) {
    DeviceInfo info;
    info.name = fmt::format("HIP simulator, waves of {}", wave_width);
    info.platform = "Lockstep simulator";
    info.vendor = "other";
    info.driver = compiler;
    info.language = Language::hip;
    info.kind = DeviceKind::checker;
    info.compute_units = Scheduler::resident_groups;
    info.wave_width = wave_width;
    info.max_group_size = 1024;
    info.max_group_extent = {1024, 1024, 1024};
    info.local_bytes = 64 << 10;
    info.memory_bytes = info.max_buffer_bytes = host_memory_bytes();
    info.features = {feature::fp16, feature::fp64, feature::subgroups, feature::atomics64};
    return info;
  }
};

}  // namespace
}  // namespace lockstep::sim

lockstep::Backend* lockstep_backend() {
  static lockstep::sim::SimBackend backend;
  return &backend;
}

// The checker as a Device: host memory, modules from the Compiler, and launches by the Scheduler.

#include <fmt/format.h>

#include "checker/compile/compiler.hpp"
#include "checker/devices.hpp"
#include "checker/engine/scheduler.hpp"
#include "core/backend.hpp"
#include "core/host_device.hpp"

namespace lockstep::checker {
namespace {

struct CheckedKernel : Kernel {
  CheckedKernel(const std::string& name, std::shared_ptr<const Module> owner,
                std::string about_source)
      : Kernel(name),
        module(std::move(owner)),
        entry(module->kernel_named(name)),
        note(std::move(about_source)) {}

  std::shared_ptr<const Module> module;
  const KernelEntry& entry;
  std::string note;
};

class CheckedProgram : public Program {
 public:
  explicit CheckedProgram(const Built& compiled)
      : module_(std::make_shared<Module>(compiled.output)), note_(compiled.note) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const override {
    return std::make_unique<CheckedKernel>(name, module_, note_);
  }

 private:
  std::shared_ptr<const Module> module_;
  std::string note_;
};

/// OpenCL drivers check each argument's size. HIP's take whatever bytes they are given.
void require_match(const CheckedKernel& kernel, std::span<const KernelArg> arguments,
                   Language language) {
  const auto parameters = kernel.module->parameters_of(kernel.entry);
  const bool is_strict = language == Language::opencl;
  if (arguments.size() < parameters.size() || (is_strict && arguments.size() > parameters.size())) {
    throw Error(fmt::format("{} takes {} arguments, and was given {}", kernel.name(),
                            parameters.size(), arguments.size()));
  }
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& wanted = parameters[index];
    const KernelArg& given = arguments[index];
    const bool is_local = given.kind == KernelArg::Kind::local;
    if (is_local && !is_strict) throw UsageError("HIP has no local arguments");
    const u64 bytes =
        given.kind == KernelArg::Kind::value ? size_of(given.value.type) : sizeof(void*);
    if (is_local == (wanted.kind == Parameter::Kind::local) && wanted.bytes <= sizeof(u64) &&
        (!is_strict || wanted.bytes == bytes)) {
      continue;
    }
    throw Error(fmt::format(
        "argument {} of {} is {}, and was given {}", index, kernel.name(),
        wanted.kind == Parameter::Kind::local ? "local" : fmt::format("of {} bytes", wanted.bytes),
        is_local ? "local memory" : fmt::format("{} bytes", bytes)));
  }
}

void require_shape(const CheckedKernel& kernel, const Extent& size, Language language) {
  // An OpenCL kernel gets AMD's default of 256, which other drivers do not have.
  if (const u32 most = kernel.entry.largest_group;
      language == Language::hip && most != 0 && size.total() > most) {
    throw Unsupported("resources",
                      fmt::format("the launch bounds of {} allow {} work-items, not {}",
                                  kernel.name(), most, size.total()));
  }
  const auto& required = kernel.entry.required_group;
  const Extent only = {required[0], required[1], required[2]};
  if (only.total() != 0 && only != size) {
    throw Unsupported("group_size", fmt::format("{} was compiled for groups of {}, not {}",
                                                kernel.name(), only.text(), size.text()));
  }
}

class CheckerDevice : public HostDevice, public CheckingDevice {
 public:
  CheckerDevice(const DeviceInfo& info, const DeviceOptions& options)
      : HostDevice(info, options),
        compiler_(info, options),
        scheduler_(static_cast<u32>(info.wave_width)) {}

  void reseed(u64 seed) override {
    seed_ = seed;
    launches_ = 0;
  }
  std::vector<std::string> take_notes() override {
    return scheduler_.detectors().reporter().take_notes();
  }
  void set_waivers(std::vector<Waiver> waivers) override {
    scheduler_.detectors().reporter().waivers = std::move(waivers);
  }

 private:
  std::shared_ptr<const Program> compile(const CompilerInput& input) override {
    return std::make_shared<CheckedProgram>(compiler_.build(input));
  }

  void enqueue(Kernel& kernel, const Launch& shape, std::span<const KernelArg> arguments) override {
    const auto& target = static_cast<const CheckedKernel&>(kernel);
    require_match(target, arguments, info().language);
    require_shape(target, shape.group_size, info().language);
    Reporter& reporter = scheduler_.detectors().reporter();
    if (!target.note.empty()) reporter.note(target.note);
    Job job{*target.module, target.entry, shape};
    job.seed = random_at(seed_, launches_++);
    job.seconds = options().launch_seconds;
    std::vector<u64> values(arguments.size());
    for (size_t index = 0; index < target.entry.parameters; ++index) {
      const KernelArg& given = arguments[index];
      Argument& argument = job.arguments.emplace_back(Argument{&values[index]});
      values[index] = given.value.bits;
      if (given.kind == KernelArg::Kind::local) argument.local_bytes = given.value.bits;
      if (given.kind != KernelArg::Kind::pointer) continue;
      values[index] = reinterpret_cast<u64>(address_of(given.buffer));
      argument.buffer = job.buffers.size();
      job.buffers.push_back(
          {values[index], given.buffer.byte_count(), fmt::format("buffer argument {}", index)});
    }
    scheduler_.run(job);
  }

  Compiler compiler_;
  Scheduler scheduler_;
  u64 seed_ = 0;
  u64 launches_ = 0;
};

class CheckerBackend : public Backend {
 public:
  std::vector<DeviceInfo> list() override {
    return {describe_checker(Language::hip, 32), describe_checker(Language::hip, 64),
            describe_checker(Language::opencl, 32), describe_checker(Language::opencl, 64)};
  }

  std::unique_ptr<Device> open(size_t index, const DeviceOptions& options) override {
    return std::make_unique<CheckerDevice>(list().at(index), options);
  }
};

}  // namespace
}  // namespace lockstep::checker

lockstep::Backend* lockstep_backend() {
  static lockstep::checker::CheckerBackend backend;
  return &backend;
}

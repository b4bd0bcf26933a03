#pragma once

#include <exception>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "core/device_info.hpp"
#include "core/launch.hpp"
#include "core/program_source.hpp"

namespace lockstep {

struct CompilerInput;
struct Trace;

/// One entry point of a program. It holds argument state, so each plan makes its own.
class Kernel {
 public:
  explicit Kernel(std::string name) : name_(std::move(name)) {}
  virtual ~Kernel() = default;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

class Program {
 public:
  virtual ~Program() = default;
  /// Throws MissingKernel if there is none. The kernel may outlive the program.
  [[nodiscard]] virtual std::unique_ptr<Kernel> kernel(const std::string& name) const = 0;
};

struct DeviceOptions {
  std::string build_options;  ///< added to every build, and split as a shell splits
  bool use_cache = true;
  /// No launch may have more work-items. Tests lower it to exercise the plans' splitting.
  u64 max_launch_items = (u64{1} << 32U) - 1;
  /// The checker fails a launch that takes longer, and says where it was. 0 is no limit.
  double launch_seconds = 0;
};

/// How the work inside a timed sample behaves.
struct TimedWork {
  bool synchronises = false;  ///< waits on the queue, which therefore cannot be held
  bool is_foreign = false;    ///< enqueues on the native queue, unseen by the Device
};

struct Sample {
  double device_ns = 0;  ///< from the first command's start to the last one's end
  double host_ns = 0;    ///< the host's clock around the same commands
  /// The device began before everything was queued, so the sample must be taken again.
  bool is_spoilt = false;
};

/// An in-order queue on one device. Use it from one thread at a time.
class Device {
 public:
  Device(DeviceInfo info, DeviceOptions options)
      : info_(std::move(info)), options_(std::move(options)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const DeviceOptions& options() const { return options_; }
  /// The `cl_command_queue` or HIP stream; null on the host.
  [[nodiscard]] virtual void* native_queue() const { return nullptr; }

  /// Makes this the calling thread's GPU, for code that uses the native queue by itself. No other
  /// call changes which GPU is current.
  virtual void make_current() {}
  /// The buffer's bytes, under a name that every handle to that memory shares. Where handles are
  /// addresses, the handle is null and the offset is the address.
  [[nodiscard]] virtual Buffer locate(const Buffer& buffer) const {
    return buffer.as(ElementType::u8);
  }

  /// The contents start undefined. Throws Unsupported beyond the largest buffer.
  Allocation allocate(u64 bytes);
  /// Transfers wait for earlier work and return when they are done.
  void write(const Buffer& to, std::span<const std::byte> from);
  void read(const Buffer& from, std::span<std::byte> to);
  void fill(const Buffer& buffer, u8 byte);
  /// Asks a kernel a question. `enqueue` queues one that writes its answer, once, to the u32 that
  /// it is given. That is `word`, unless the device has one that the host can watch. The answer may
  /// then be back before the kernel ends.
  virtual u32 ask(const Buffer& word, const std::function<void(const Buffer&)>& enqueue);

  /// Compiles, or finds the program among this device's earlier builds.
  std::shared_ptr<const Program> build(const ProgramSource& source);
  /// Readies these for `build` on several threads, where the compiler is known to allow that.
  void compile_together(const std::vector<CompilerInput>& inputs);

  /// Throws Unsupported, naming the limit, unless a group of this size can run.
  void require_group(const Extent& size, u64 local_bytes) const;
  /// The most groups of this size that one launch may have.
  [[nodiscard]] u64 max_groups(u64 group_size) const;
  void launch(Kernel& kernel, const Launch& shape, std::span<const KernelArg> arguments);
  void launch(Kernel& kernel, const Launch& shape, std::initializer_list<KernelArg> arguments) {
    launch(kernel, shape, std::span(arguments.begin(), arguments.size()));
  }

  /// Waits for all queued work. Throws DeviceLost if it faulted.
  virtual void finish() = 0;
  /// Runs what `enqueue` queues and measures it. The queue is held until all of it is in.
  virtual Sample time(const std::function<void()>& enqueue, TimedWork work) = 0;
  /// Drops these buffers from every cache, if the device can do exactly that.
  virtual bool evict(std::span<const Buffer> /*buffers*/) { return false; }

  /// Records builds and launches in `trace` until called with null.
  void set_trace(Trace* trace) { trace_ = trace; }

 protected:
  // Sizes are never 0, and launches are within the limits.
  virtual std::shared_ptr<void> allocate_bytes(u64 bytes) = 0;
  virtual void write_bytes(const Buffer& to, const std::byte* from) = 0;
  virtual void read_bytes(const Buffer& from, std::byte* to) = 0;
  virtual void fill_bytes(const Buffer& buffer, u8 byte) = 0;
  virtual std::shared_ptr<const Program> compile(const CompilerInput& input) = 0;
  virtual void enqueue(Kernel& kernel, const Launch& shape,
                       std::span<const KernelArg> arguments) = 0;

  /// `locate`, for a backend whose handles are addresses.
  static Buffer by_address(const Buffer& buffer) {
    return {nullptr, ElementType::u8,
            reinterpret_cast<std::uintptr_t>(buffer.handle) + buffer.byte_offset(),
            buffer.byte_count()};
  }

  /// A backend whose programs need its context calls this before it releases that.
  void forget_programs() { programs_.clear(); }

 private:
  DeviceInfo info_;
  DeviceOptions options_;
  std::map<std::string, std::shared_ptr<const Program>> programs_;
  /// Its key and error: a sweep asks for a broken program again at every size.
  std::pair<std::string, std::exception_ptr> last_failure_;
  Trace* trace_ = nullptr;
};

}  // namespace lockstep

#include "backends/opencl/opencl_device.hpp"

#include <optional>

#include "backends/opencl/command_times.hpp"
#include "backends/opencl/oclgrind_log.hpp"
#include "backends/opencl/opencl_program.hpp"
#include "backends/opencl/pinned_page.hpp"
#include "backends/opencl/recording.hpp"
#include "support/stopwatch.hpp"

namespace lockstep::opencl {
namespace {

template <class Value>
Value queue_property(cl_command_queue queue, cl_command_queue_info name) {
  return query<Value>(clGetCommandQueueInfo, queue, name);
}

/// Intel's runtime invalidates a context that only a queue holds.
Owned<cl_context> context_of(cl_command_queue queue) {
  auto* context = queue_property<cl_context>(queue, CL_QUEUE_CONTEXT);
  LOCKSTEP_CL(clRetainContext, context);
  return Owned<cl_context>(context);
}

constexpr const char* helper_source = R"(
  kernel void delay(global uint* sink, uint steps) {
    uint state = steps;
    for (uint step = 0; step < steps; ++step) state = state * state + step;
    if (steps > 0) *sink = state;
  }
  kernel void fill(global uchar* bytes, ulong first, ulong count, uint byte) {
    for (ulong at = get_global_id(0); at < count; at += get_global_size(0)) bytes[first + at] = byte;
  })";
constexpr u32 most_delay_steps = 1 << 24;

CommandTimes times_of(const Owned<cl_event>& event) {
  const auto stamp = [&](cl_profiling_info moment) {
    return query<cl_ulong>(clGetEventProfilingInfo, event.get(), moment);
  };
  return {stamp(CL_PROFILING_COMMAND_START), stamp(CL_PROFILING_COMMAND_END)};
}

/// Blocks a queue until destroyed, so that the host's time between launches is not measured.
class QueueHold {
 public:
  QueueHold(cl_context context, cl_command_queue queue)
      : gate_(LOCKSTEP_CL_CREATE(clCreateUserEvent, context)) {
    cl_event gate = gate_.get();
    LOCKSTEP_CL(clEnqueueBarrierWithWaitList, queue, 1, &gate, nullptr);
  }
  QueueHold(const QueueHold&) = delete;
  QueueHold& operator=(const QueueHold&) = delete;
  ~QueueHold() {
    note_release("clSetUserEventStatus", clSetUserEventStatus(gate_.get(), CL_COMPLETE));
  }

 private:
  Owned<cl_event> gate_;
};

class OpenClDevice : public Device {
 public:
  OpenClDevice(Owned<cl_command_queue> queue, cl_device_id device, const DeviceInfo& description,
               const DeviceOptions& options)
      : Device(description, options),
        context_(context_of(queue.get())),
        queue_(std::move(queue)),
        device_(device),
        builder_(context_.get(), device, info(), options) {
    if (info().kind == DeviceKind::checker) oclgrind_.emplace();
  }

  ~OpenClDevice() override {
    page_.reset();
    note_release("clFinish", clFinish(queue_.get()));
    forget_programs();
  }

  [[nodiscard]] void* native_queue() const override { return queue_.get(); }

  [[nodiscard]] Buffer locate(const Buffer& buffer) const override {
    Buffer bytes = buffer.as(ElementType::u8);
    if (buffer.handle == nullptr) return bytes;
    auto* parent = query<cl_mem>(clGetMemObjectInfo, memory_of(buffer),
                                 cl_mem_info{CL_MEM_ASSOCIATED_MEMOBJECT});
    if (parent == nullptr) return bytes;
    bytes.handle = parent;
    bytes.offset +=
        query<size_t>(clGetMemObjectInfo, memory_of(buffer), cl_mem_info{CL_MEM_OFFSET});
    return bytes;
  }

  void finish() override {
    if (recording_ != nullptr) recording_->send_deferred();
    const cl_int status = clFinish(queue_.get());
    if (status != CL_SUCCESS) throw DeviceLost(describe_failure("clFinish", status));
    views_.clear();
    if (oclgrind_) oclgrind_->throw_findings();
  }

  Sample time(const std::function<void()>& enqueue, TimedWork work) override {
    if (!delay_) delay_ = compile({helper_source})->kernel("delay");
    if (!delay_sink_.handle) delay_sink_ = allocate(sizeof(u32));
    // A GPU's driver submits commands one by one behind a user event, and the gaps would be timed.
    const bool delays = !work.synchronises && info().kind == DeviceKind::gpu;
    finish();
    const size_t first = delays ? 1 : 0;
    Recording recording{.wanted = first + (work.is_foreign ? 2 : 1)};
    const auto& events = recording.events;
    Stopwatch host;
    {
      std::optional<QueueHold> hold;
      if (!work.synchronises && !delays) hold.emplace(context_.get(), queue_.get());
      recording_ = &recording;
      const std::shared_ptr<void> stop_recording(nullptr, [&](void*) { recording_ = nullptr; });
      if (delays) enqueue_delay(delay_steps_);
      // Markers give unreliable times on some drivers, so foreign work is bracketed by kernels.
      if (work.is_foreign) {
        enqueue_delay(0);
        enqueue_delay(0);
      }
      recording.defers = !work.synchronises && !work.is_foreign;
      enqueue();
      recording.defers = false;
      recording.wanted = ~size_t{0};
      recording.send_deferred();
      if (work.is_foreign || recording.lacks_latest) enqueue_delay(0);
      LOCKSTEP_CL(clFlush, queue_.get());
      if (hold) host.restart();
    }
    const double queued_ns = host.nanoseconds();
    finish();
    Sample sample{0, host.nanoseconds()};
    if (work.is_foreign) {
      sample.device_ns = bracketed_ns(times_of(events.at(first)), times_of(events.at(first + 1)),
                                      times_of(events.back()));
    } else if (events.size() > first) {
      sample.device_ns = span_ns(times_of(events[first]), times_of(events.back()));
    }
    if (delays) {
      const double delay_ns = span_ns(times_of(events[0]), times_of(events[0]));
      sample.host_ns -= delay_ns;
      sample.is_spoilt = delay_ns < queued_ns;
      if (sample.is_spoilt) delay_steps_ = std::min(2 * delay_steps_, most_delay_steps);
    }
    return sample;
  }

 private:
  static cl_mem memory_of(const Buffer& buffer) { return static_cast<cl_mem>(buffer.handle); }

  void enqueue_delay(u32 steps) {
    launch(*delay_, {}, {KernelArg::start_of(delay_sink_.buffer()), steps});
  }

  /// Makes an enqueue call, and keeps its event if a sample wants it.
  template <class Call, class... Arguments>
  cl_int submit(Call call, Arguments... arguments) {
    if (recording_ != nullptr) recording_->send_deferred();
    cl_event event = nullptr;
    const bool records = recording_ != nullptr && recording_->events.size() < recording_->wanted;
    const cl_int status = call(queue_.get(), arguments..., 0, nullptr, records ? &event : nullptr);
    if (status == CL_SUCCESS && records) recording_->events.emplace_back(event);
    if (recording_ != nullptr) recording_->lacks_latest = !records;
    return status;
  }

  /// An earlier launch's fault can surface in any call, and then must not pass for a refusal.
  void check_submitted(const char* call, cl_int status) {
    if (status == CL_SUCCESS) return;
    finish();
    check(call, status);
  }

  std::shared_ptr<void> allocate_bytes(u64 bytes) override {
    std::shared_ptr<void> memory = LOCKSTEP_CL_CREATE(
        clCreateBuffer, context_.get(), cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
    // Oclgrind gives a buffer the record of initialised bytes of a freed one, even if that is too
    // short, until the host writes all of it. The byte is no likely start of a count or a sum.
    if (oclgrind_) fill_bytes({memory.get(), ElementType::u8, 0, bytes}, 0xa5);
    return memory;
  }

  /// Oclgrind's record of initialised bytes is corrupted by a write to part of a buffer.
  void rewrite_whole(const Buffer& part, const std::function<void(std::byte*)>& change) {
    const auto size = query<size_t>(clGetMemObjectInfo, memory_of(part), cl_mem_info{CL_MEM_SIZE});
    std::vector<std::byte> bytes(size);
    read_bytes({part.handle, ElementType::u8, 0, size}, bytes.data());
    change(bytes.data() + part.byte_offset());
    check_submitted("clEnqueueWriteBuffer", submit(clEnqueueWriteBuffer, memory_of(part),
                                                   cl_bool{1}, size_t{0}, size, bytes.data()));
  }

  void write_bytes(const Buffer& to, const std::byte* from) override {
    if (oclgrind_) {
      return rewrite_whole(to, [&](std::byte* part) { std::memcpy(part, from, to.byte_count()); });
    }
    check_submitted("clEnqueueWriteBuffer", submit(clEnqueueWriteBuffer, memory_of(to), cl_bool{1},
                                                   to.byte_offset(), to.byte_count(), from));
  }

  void read_bytes(const Buffer& from, std::byte* to) override {
    const auto read_into = [&](std::byte* place, cl_bool blocks) {
      check_submitted("clEnqueueReadBuffer", submit(clEnqueueReadBuffer, memory_of(from), blocks,
                                                    from.byte_offset(), from.byte_count(), place));
    };
    if (oclgrind_ || from.byte_count() > PinnedPage::size) {
      finish();
      return read_into(to, CL_TRUE);
    }
    // Plans read a few counters between launches, while the device stands idle.
    if (!page_) {
      // Or an earlier launch's fault could surface in the mapping.
      finish();
      page_.emplace(context_.get(), queue_.get());
    }
    read_into(page_->data(), CL_FALSE);
    finish();
    std::memcpy(to, page_->data(), from.byte_count());
  }

  void fill_bytes(const Buffer& buffer, u8 byte) override {
    if (oclgrind_) {
      return rewrite_whole(buffer,
                           [&](std::byte* part) { std::memset(part, byte, buffer.byte_count()); });
    }
    // NVIDIA's own fill faults the device beyond 2 GiB into a buffer.
    constexpr u64 drivers_reach = u64{1} << 31U;
    if (buffer.byte_offset() + buffer.byte_count() < drivers_reach) {
      check_submitted("clEnqueueFillBuffer",
                      submit(clEnqueueFillBuffer, memory_of(buffer), &byte, sizeof byte,
                             buffer.byte_offset(), buffer.byte_count()));
      return;
    }
    if (!fill_) fill_ = compile({helper_source})->kernel("fill");
    const u64 group_size = std::min<u64>(256, info().max_group_size);
    launch(*fill_, {{16 * info().compute_units}, {group_size}},
           {KernelArg::base_of(buffer), buffer.byte_offset(), buffer.byte_count(), u32{byte}});
  }

  std::shared_ptr<const Program> compile(const CompilerInput& input) override {
    return builder_.build(input);
  }

  /// A memory object that starts at the buffer's first element.
  cl_mem view_of(const Buffer& buffer) {
    if (buffer.offset == 0) return memory_of(buffer);
    if (buffer.byte_offset() % info().view_alignment != 0) {
      throw Unsupported(
          "alignment",
          fmt::format("a sub-buffer must start at a multiple of {} bytes", info().view_alignment));
    }
    const cl_buffer_region region{buffer.byte_offset(), std::max<u64>(buffer.byte_count(), 1)};
    views_.push_back(LOCKSTEP_CL_CREATE(clCreateSubBuffer, memory_of(buffer), cl_mem_flags{0},
                                        cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION},
                                        &region));
    return views_.back().get();
  }

  void set_argument(const OpenClKernel& kernel, cl_uint index, const KernelArg& argument) {
    cl_int status = CL_SUCCESS;
    if (argument.kind == KernelArg::Kind::pointer) {
      const std::array<cl_mem, 1> view = {view_of(argument.buffer)};
      status = clSetKernelArg(kernel.handle.get(), index, sizeof view, view.data());
    } else if (argument.kind == KernelArg::Kind::local) {
      status = clSetKernelArg(kernel.handle.get(), index, argument.value.bits, nullptr);
    } else {
      status = clSetKernelArg(kernel.handle.get(), index, size_of(argument.value.type),
                              &argument.value.bits);
    }
    if (status != CL_SUCCESS) {
      throw DeviceError(fmt::format("{}, for argument {} of {}",
                                    describe_failure("clSetKernelArg", status), index,
                                    kernel.name()));
    }
  }

  void enqueue(Kernel& kernel, const Launch& shape, std::span<const KernelArg> arguments) override {
    const auto& target = static_cast<const OpenClKernel&>(kernel);
    if (recording_ != nullptr) recording_->send_deferred();
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      set_argument(target, index, arguments[index]);
    }
    if (recording_ == nullptr || !recording_->defers) return send(target, shape);
    recording_->deferred = [this, shape, kept = std::make_shared<Retained>(target, arguments)] {
      send(kept->kernel, shape);
    };
  }

  void send(const OpenClKernel& target, const Launch& shape) {
    const Extent& size = shape.group_size;
    const std::array<size_t, 3> local = {size.x, size.y, size.z};
    const std::array<size_t, 3> global = {size.x * shape.groups.x, size.y * shape.groups.y,
                                          size.z * shape.groups.z};
    const cl_uint dimensions = global[2] > 1 ? 3 : (global[1] > 1 ? 2 : 1);
    const cl_int status = submit(clEnqueueNDRangeKernel, target.handle.get(), dimensions, nullptr,
                                 global.data(), local.data());
    if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_WORK_GROUP_SIZE) {
      finish();
      throw_if_too_large(target, size);
    }
    check_submitted("clEnqueueNDRangeKernel", status);
  }

  /// A refusal is a skip only if the driver can name the limit behind it.
  void throw_if_too_large(const OpenClKernel& kernel, const Extent& size) const {
    const auto limit = query<size_t>(clGetKernelWorkGroupInfo, kernel.handle.get(), device_,
                                     cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE});
    const auto local = query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.handle.get(), device_,
                                       cl_kernel_work_group_info{CL_KERNEL_LOCAL_MEM_SIZE});
    require_group(size, local);
    if (size.total() > limit) {
      throw Unsupported("resources", fmt::format("{} was refused a group of {}; its limit is {}",
                                                 kernel.name(), size.text(), limit));
    }
  }

  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  cl_device_id device_;
  ProgramBuilder builder_;
  std::optional<OclgrindLog> oclgrind_;
  std::unique_ptr<Kernel> fill_;
  std::unique_ptr<Kernel> delay_;
  Allocation delay_sink_;
  u32 delay_steps_ = 1 << 14;
  std::vector<Owned<cl_mem>> views_;  ///< kept until their launches end
  std::optional<PinnedPage> page_;
  Recording* recording_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> make_opencl_device(Owned<cl_command_queue> queue, const DeviceInfo& info,
                                           const DeviceOptions& options) {
  const auto properties =
      queue_property<cl_command_queue_properties>(queue.get(), CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw UsageError("the OpenCL queue must be in order");
  }
  auto* device = queue_property<cl_device_id>(queue.get(), CL_QUEUE_DEVICE);
  return std::make_unique<OpenClDevice>(std::move(queue), device, info, options);
}

std::unique_ptr<Device> open_opencl_device(cl_device_id device, const DeviceInfo& info,
                                           const DeviceOptions& options) {
  const auto context = LOCKSTEP_CL_CREATE(clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  return make_opencl_device(
      LOCKSTEP_CL_CREATE(clCreateCommandQueue, context.get(), device,
                         cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}),
      info, options);
}

}  // namespace lockstep::opencl

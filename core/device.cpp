#include "core/device.hpp"

#include <fmt/format.h>

#include <future>

#include "core/trace.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

void require_same_size(const Buffer& buffer, size_t host_bytes) {
  if (buffer.byte_count() != host_bytes) {
    throw UsageError(fmt::format("a transfer between {} bytes on the device and {} on the host",
                                 buffer.byte_count(), host_bytes));
  }
}

std::string describe(const Kernel& kernel, const Launch& shape,
                     std::span<const KernelArg> arguments) {
  std::vector<std::string> parts;
  for (const KernelArg& argument : arguments) {
    if (argument.kind == KernelArg::Kind::pointer) {
      parts.push_back(fmt::format("{}[{}]", name_of(argument.buffer.type), argument.buffer.count));
    } else if (argument.kind == KernelArg::Kind::local) {
      parts.push_back(fmt::format("local u8[{}]", argument.value.bits));
    } else {
      parts.push_back(fmt::format("{} {}", name_of(argument.value.type), argument.value.text()));
    }
  }
  return fmt::format("{}({}) in {} groups of {}", kernel.name(), join(parts, ", "),
                     shape.groups.text(), shape.group_size.text());
}

}  // namespace

Allocation Device::allocate(u64 bytes) {
  if (bytes > info_.max_buffer_bytes) {
    throw Unsupported("memory",
                      fmt::format("a buffer of {} exceeds the device's largest, {}",
                                  format_bytes(static_cast<double>(bytes)),
                                  format_bytes(static_cast<double>(info_.max_buffer_bytes))));
  }
  return {allocate_bytes(std::max<u64>(bytes, 1)), bytes};
}

void Device::write(const Buffer& to, std::span<const std::byte> from) {
  require_same_size(to, from.size());
  if (!from.empty()) write_bytes(to, from.data());
}

void Device::read(const Buffer& from, std::span<std::byte> to) {
  require_same_size(from, to.size());
  if (!to.empty()) read_bytes(from, to.data());
}

void Device::fill(const Buffer& buffer, u8 byte) {
  if (buffer.count > 0) fill_bytes(buffer, byte);
}

u32 Device::ask(const Buffer& word, const std::function<void(const Buffer&)>& enqueue) {
  enqueue(word);
  u32 answer = 0;
  read(word, std::as_writable_bytes(std::span(&answer, 1)));
  return answer;
}

std::shared_ptr<const Program> Device::build(const ProgramSource& source) {
  const CompilerInput input = prepare_source(source, info_, options_);
  if (trace_ != nullptr) {
    trace_->builds.push_back(input);
    trace_->on_change(*trace_);
  }

  const std::string key = input.digest();
  if (const auto found = programs_.find(key); found != programs_.end()) return found->second;
  // A long sweep builds thousands of programs, and seldom returns to an old one.
  constexpr size_t most_programs_kept = 256;
  if (programs_.size() >= most_programs_kept) programs_.clear();
  if (key == last_failure_.first) std::rethrow_exception(last_failure_.second);
  try {
    return programs_.emplace(key, compile(input)).first->second;
  } catch (const BuildError&) {
    last_failure_ = {key, std::current_exception()};
    throw;
  }
}

void Device::compile_together(const std::vector<CompilerInput>& inputs) {
  if (info_.kind != DeviceKind::gpu || info_.nvidia_capability() == 0) return;
  std::map<std::string, std::future<std::shared_ptr<const Program>>> pending;
  for (const CompilerInput& input : inputs) {
    if (const std::string key = input.digest(); !programs_.contains(key) && !pending.contains(key))
      pending[key] = std::async(std::launch::async, [&] { return compile(input); });
  }
  for (auto& [key, program] : pending) programs_.emplace(key, program.get());
}

void Device::require_group(const Extent& size, u64 local_bytes) const {
  const auto& limits = info_.max_group_extent;
  if (size.total() > info_.max_group_size || size.x > limits[0] || size.y > limits[1] ||
      size.z > limits[2]) {
    throw Unsupported("group_size",
                      fmt::format("{} exceeds the device's {} work-items ({}x{}x{})", size.text(),
                                  info_.max_group_size, limits[0], limits[1], limits[2]));
  }
  if (local_bytes > info_.local_bytes) {
    throw Unsupported("local_memory", fmt::format("the shape needs {} bytes and the device has {}",
                                                  local_bytes, info_.local_bytes));
  }
}

u64 Device::max_groups(u64 group_size) const {
  constexpr u64 widest_grid = (u64{1} << 31U) - 1;
  return std::min(options_.max_launch_items / group_size, widest_grid);
}

void Device::launch(Kernel& kernel, const Launch& shape, std::span<const KernelArg> arguments) {
  if (shape.groups.total() == 0 || shape.group_size.total() == 0) {
    throw Error(fmt::format("the launch of {} is empty", kernel.name()));
  }
  require_group(shape.group_size, shape.dynamic_shared_bytes);
  if (shape.groups.total() > max_groups(shape.group_size.total())) {
    throw Error(fmt::format("{} groups of {} for {} exceed one launch's {} work-items",
                            shape.groups.text(), shape.group_size.text(), kernel.name(),
                            options_.max_launch_items));
  }
  if (trace_ != nullptr) {
    trace_->launches.push_back(describe(kernel, shape, arguments));
    trace_->on_change(*trace_);
  }
  enqueue(kernel, shape, arguments);
}

}  // namespace lockstep

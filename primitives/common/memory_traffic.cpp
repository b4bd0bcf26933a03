#include "primitives/common/memory_traffic.hpp"

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/plan_support.hpp"
#include "support/parallel.hpp"

namespace lockstep {
namespace {

constexpr u64 word_bytes = 16;

u8* host_address(const Buffer& buffer) { return static_cast<u8*>(buffer.handle); }

}  // namespace

MemoryTraffic::MemoryTraffic(Device& device) : device_(device) {
  const DeviceInfo& info = device.info();
  if (info.language == Language::none) return;
  const bool is_gpu = info.kind == DeviceKind::gpu;
  shape_.wg = {is_gpu ? std::min<u64>(1024, std::bit_floor(info.max_group_size)) : 1};
  shape_.items = is_gpu ? 1 : 128;
  const auto program =
      device.build({shape_parameters(shape_) + "#define ROWS ITEMS\n", {"memory"}, {}, "", 0});
  copy_ = program->kernel("copy_words");
  touch_ = program->kernel("touch_words");
}

Launch MemoryTraffic::launch_over(const Buffer& buffer) const {
  if (buffer.offset != 0 || buffer.byte_count() % granule != 0) {
    throw UsageError("memory traffic needs whole allocations of whole mebibytes");
  }
  return {{buffer.byte_count() / (word_bytes * shape_.tile())}, shape_.wg};
}

void MemoryTraffic::enqueue_copy(const Buffer& in, const Buffer& out) {
  require_buffer("out", out, in.type, in.count);
  const Launch launch = launch_over(in);
  if (copy_) {
    device_.launch(*copy_, launch, {KernelArg::start_of(in), KernelArg::start_of(out)});
    return;
  }
  const auto copy = [&](u64 begin, u64 end) {
    std::memcpy(host_address(out) + begin, host_address(in) + begin, end - begin);
  };
  for_each_chunk(in.byte_count(), copy, granule);
}

void MemoryTraffic::enqueue_touch(const Buffer& buffer) {
  const Launch launch = launch_over(buffer);
  if (touch_) {
    device_.launch(*touch_, launch, {KernelArg::start_of(buffer)});
    return;
  }
  const auto touch = [bytes = host_address(buffer)](u64 begin, u64 end) {
    constexpr u64 cache_line = 64;
    for (u64 at = begin; at < end; at += cache_line) ++bytes[at];
  };
  for_each_chunk(buffer.byte_count(), touch, granule);
}

}  // namespace lockstep

// The caller's own memory: buffers that overlap under other handles, and scratch at any address.

#include <gmock/gmock.h>

#include "backends/opencl/opencl_api.hpp"
#include "lockstep.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

class CallersMemory : public OnDevice {
 protected:
  static constexpr ElementType type = ElementType::u32;
  static constexpr u64 n = 4096;

  /// `count` items from byte `first` of `memory`, under a handle of their own.
  Buffer alias(u64 first, u64 count) {
    if (device->info().language != Language::opencl || device->native_queue() == nullptr) {
      return native_buffer(static_cast<std::byte*>(memory.handle.get()) + first, type, count);
    }
    const cl_buffer_region region{first, count * size_of(type)};
    views_.push_back(LOCKSTEP_CL_CREATE(
        clCreateSubBuffer, static_cast<cl_mem>(memory.handle.get()), cl_mem_flags{0},
        cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region));
    return native_buffer(views_.back().get(), type, count);
  }

  Allocation memory = device->allocate(2 * n * size_of(type));

 private:
  std::vector<opencl::Owned<cl_mem>> views_;
};

TEST_P(CallersMemory, OverlapIsRefusedUnderAnyHandle) {
  const Allocation other = device->allocate(1 << 20);
  const Buffer scratch = other.buffer();
  const Buffer words = other.buffer(ElementType::u64);
  const Buffer in = memory.buffer(type).slice(0, n);
  Scan scan(*device, {.in_place = true});
  Select select(*device, {});
  BucketSort sort(*device, {.type = type});
  BucketPartition partition(*device, {.type = type, .buckets = 2, .most_items = n});
  Bwt bwt(*device, {.largest_buffer = 9});
  for (const Buffer& out : {memory.buffer(type).slice(n - 1, n), alias(4096, n)}) {
    const Buffer one = other.buffer(type).slice(0, 1);
    const std::vector<std::function<void()>> calls = {
        [&] { scan.enqueue(in, out, scratch, {}); },
        [&] { select.enqueue(in, out, words, scratch, {Scalar::of(type, 1)}); },
        [&] { sort.enqueue(in, out, scratch); },
        [&] { partition.enqueue(in, one, out, words, scratch); },
        [&] { partition.enqueue_scatter(in, one, words, out, scratch); },
        [&] {
          bwt.enqueue({in.as(ElementType::u8), 9, one, out.as(ElementType::u8), 10, one}, scratch);
        }};
    for (const auto& call : calls)
      EXPECT_THAT(call, testing::ThrowsMessage<UsageError>(testing::HasSubstr("overlap")));
  }

  device->fill(memory.buffer(), 0);
  EXPECT_NO_THROW(scan.enqueue(in, alias(n * size_of(type), n), scratch, {})) << "they only touch";
  EXPECT_NO_THROW(scan.enqueue(in, alias(0, n), scratch, {})) << "exactly in place";
  EXPECT_THROW(Scan(*device, {}).enqueue(in, alias(0, n), scratch, {}), UsageError);
  device->finish();
}

TEST_P(CallersMemory, ScratchMayStartAtAnyByte) {
  const HostArray ones = array_of("u32", repeated("1", n));
  const Buffer in = memory.buffer(type).slice(0, n);
  const Buffer out = memory.buffer(type).slice(n, n);
  device->write(in, ones.bytes());
  Scan scan(*device, {.shape = {.wg = Extent{32}, .items = 4, .algo = "single_pass"}});
  const u64 bytes = scan.scratch_bytes(n);
  for (const u64 first : {1U, 4U, 255U}) {
    const Allocation room = device->allocate(first + bytes);
    Buffer scratch = room.buffer().slice(first, bytes);
    if (device->info().language == Language::hip) {
      scratch =
          native_buffer(static_cast<std::byte*>(scratch.handle) + first, ElementType::u8, bytes);
    }
    const Buffer used = device->locate(aligned_scratch(*device, scratch, bytes));
    EXPECT_EQ(used.offset % 256, 0U);
    EXPECT_EQ(used.offset + used.count, device->locate(scratch).offset + bytes - (first - 1));

    device->fill(out, 0);
    scan.enqueue(in, out, scratch, {});
    EXPECT_EQ(read_value<u32>(*device, out.slice(n - 1, 1)), n) << first;
  }
}

INSTANTIATE_TEST_SUITE_P(Every, CallersMemory, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

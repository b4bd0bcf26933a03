// The library on a caller's HIP stream, on a machine with two made-up AMD GPUs. This program's own
// definitions take the place of the runtime's; only the compiler is real, and no kernel runs.

#include <gmock/gmock.h>
#include <hip/hip_runtime_api.h>

#include <cstring>

#include "lockstep.hpp"

namespace {

struct Launched {
  int gpu;
  hipStream_t stream;
};

int current_gpu = 0;
std::vector<Launched> launches;
unsigned event_flags = 0;

template <class Value, class Given>
hipError_t give(Value* place, Given value) {
  *place = value;
  return hipSuccess;
}

hipError_t give_text(char* place, std::string_view text) {
  return give(place + text.copy(place, text.size()), '\0');
}

}  // namespace

// clang-format off
hipError_t hipInit(unsigned) { return hipSuccess; }
hipError_t hipGetDeviceCount(int* count) { return give(count, 2); }
hipError_t hipGetDevice(int* gpu) { return give(gpu, current_gpu); }
hipError_t hipSetDevice(int gpu) { return give(&current_gpu, gpu); }
hipError_t hipDriverGetVersion(int* version) { return give(version, 1); }
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t) { return give(bytes, size_t{1} << 30U); }
hipError_t hipDeviceGetName(char* name, int, hipDevice_t gpu) { return give_text(name, gpu == 0 ? "first" : "second"); }
hipError_t hipDeviceGetPCIBusId(char* address, int, int) { return give_text(address, ""); }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* facts, int) { return give_text(facts->gcnArchName, "gfx90a"); }
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int) {
  if (which == hipDeviceAttributeMaxSharedMemoryPerBlock) return give(value, 64 << 10);
  return give(value, which == hipDeviceAttributeWarpSize ? 64 : 1024);
}
hipError_t hipMalloc(void** memory, size_t bytes) { return give(memory, std::malloc(bytes)); }
hipError_t hipFree(void* memory) { std::free(memory); return hipSuccess; }
hipError_t hipModuleLoadData(hipModule_t* module, const void*) { return give(module, nullptr); }
hipError_t hipModuleUnload(hipModule_t) { return hipSuccess; }
hipError_t hipModuleGetFunction(hipFunction_t* kernel, hipModule_t, const char*) { return give(kernel, nullptr); }
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute, hipFunction_t) { return give(value, 1024); }
hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 unsigned, hipStream_t stream, void**, void**) {
  launches.push_back({current_gpu, stream});
  return hipSuccess;
}
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipDeviceSynchronize() { return hipSuccess; }
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) { event_flags = flags; return give(event, nullptr); }
hipError_t hipEventDestroy(hipEvent_t) { return hipSuccess; }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return hipSuccess; }
hipError_t hipEventElapsedTime(float* time, hipEvent_t, hipEvent_t) { return give(time, 1.0F); }
// clang-format on

namespace lockstep {
namespace {

TEST(WrapHip, WorksOnTheStreamsGpuAndLeavesTheCallersCurrent) {
  int stream = 0;
  current_gpu = 1;
  {
    const auto device = wrap_hip(&stream);
    EXPECT_EQ(device->info().name, "second");
    current_gpu = 0;
    Scan scan(*device, {});
    std::array<u32, 200> items{};
    const auto from = [&](size_t first) {
      return native_buffer(&items.at(first), ElementType::u32, 100);
    };
    const Allocation scratch = device->allocate(scan.scratch_bytes(100));
    scan.enqueue(from(0), from(100), scratch.buffer(), {});
    EXPECT_THROW(scan.enqueue(from(0), from(99), scratch.buffer(), {}), UsageError);
    device->finish();
    EXPECT_EQ(current_gpu, 0);
  }
  EXPECT_EQ(current_gpu, 0) << "after everything was released";
  ASSERT_EQ(launches.size(), 1U);
  EXPECT_EQ(launches[0].gpu, 1);
  EXPECT_EQ(static_cast<void*>(launches[0].stream), &stream);
}

TEST(WrapHip, TimingEventsDoNotWriteTheCacheBack) {
  wrap_hip(nullptr)->time([] {}, {.synchronises = true});
  constexpr unsigned no_system_fence = 0x20000000;
  EXPECT_THAT(event_flags, testing::AnyOf(no_system_fence, hipEventReleaseToDevice));
}

}  // namespace
}  // namespace lockstep

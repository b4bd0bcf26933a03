// Drivers and GPUs that are not here, made up from what their sources say.

#include <cstring>

#include "backends/hip/kernel_symbol.hpp"
#include "backends/opencl/describe_device.hpp"
#include "backends/opencl/feature_probes.hpp"
#include "core/backend.hpp"
#include "core/idle_device.hpp"
#include "peers/gpu_code.hpp"
#include "primitives/wg_reduce/wg_reduce.hpp"
#include "tests/helpers/made_up_gpu.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using testing::ThrowsMessage;

/// Answers as ROCm's OpenCL does for an MI210. What is not listed is 0.
opencl::DeviceQuery rocm_driver(bool knows_real_limit) {
  const auto number = [](u64 value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  const std::map<cl_device_info, std::string> answers = {
      {CL_DEVICE_VENDOR, "Advanced Micro Devices, Inc."},
      {CL_DEVICE_NAME, "gfx90a:sramecc+:xnack-"},
      {CL_DEVICE_BOARD_NAME_AMD, "AMD Instinct MI210"},
      {CL_DEVICE_VERSION, "OpenCL 2.0"},
      {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 2.0"},
      {CL_DEVICE_EXTENSIONS, "cl_khr_fp64 cl_amd_device_attribute_query cl_khr_subgroups"},
      {CL_DEVICE_TYPE, number(CL_DEVICE_TYPE_GPU)},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, number(256)},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, number(1024)},
      {CL_DEVICE_MAX_WORK_ITEM_SIZES, number(1024) + number(1024) + number(1024)},
      {CL_DEVICE_LOCAL_MEM_SIZE, number(64 << 10)},
      {CL_DEVICE_WAVEFRONT_WIDTH_AMD, number(64)}};
  return [=](cl_device_info name, size_t room, void* value, size_t* bytes) {
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD && !knows_real_limit) return CL_INVALID_VALUE;
    const std::string answer = answers.contains(name) ? answers.at(name) : number(0);
    if (bytes != nullptr) *bytes = answer.size();
    if (value != nullptr) std::memcpy(value, answer.data(), std::min(room, answer.size()));
    return CL_SUCCESS;
  };
}

TEST(Rocm, GetsTheNativePathAndItsRealGroupLimit) {
  IdleDevice device(opencl::describe_device(rocm_driver(true), "AMD"), {});
  EXPECT_EQ(device.info().wave_width, 64U);
  EXPECT_EQ(device.info().name, "AMD Instinct MI210");
  EXPECT_EQ(device.info().architecture, "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(device.info().pci, "00:00.0");
  const WgReduce plan(device, {.shape = {.wg = Extent{1024}}});
  EXPECT_EQ(plan.shape().path, Path::native);
  EXPECT_EQ(opencl::describe_device(rocm_driver(false), "AMD").max_group_size, 256U);
}

TEST(Probes, FindEveryFeatureWrongOnADeviceThatComputesNothing) {
  DeviceInfo info = made_up_gpu();
  info.language = Language::opencl;
  info.max_buffer_bytes = 1 << 20;
  IdleDevice device(info, {});
  EXPECT_EQ(opencl::fault_in_feature(device, feature::subgroups),
            "in a group of 35, work-item 0 got 0 for the number of sub-groups, expected 2");
  for (const char* name : {feature::fp16, feature::fp64, feature::builtin, feature::atomics64}) {
    EXPECT_THAT(opencl::fault_in_feature(device, name), HasSubstr("work-item 0 got 0")) << name;
  }
  EXPECT_THAT(opencl::fault_across_barriers(device), HasSubstr("before a barrier, expected 1"));
}

TEST(Probes, LeaveOnlyWhatWorksOnTheDriverHere) {
  const auto device = load_backend("opencl").open(0, {});
  EXPECT_EQ(opencl::fault_across_barriers(*device), "");
  EXPECT_TRUE(device->info().has(feature::fp64));
  EXPECT_TRUE(device->info().has(feature::atomics64));
}

TEST(Probes, AFeatureThatWasTurnedOffSkipsWithItsReason) {
  DeviceInfo info = made_up_gpu();
  info.turned_off[feature::subgroups] = "it miscounts";
  IdleDevice device(info, {});
  EXPECT_EQ(WgReduce(device, {}).shape().path, Path::portable);
  EXPECT_THAT([&] { WgReduce(device, {.shape = {.path = Path::native}}); },
              ThrowsMessage<Unsupported>(
                  "subgroups: path=native needs this feature, which was turned off: it miscounts"));
  EXPECT_THAT(info.remarks(), ElementsAre(StartsWith("subgroups was turned off: it miscounts")));
}

TEST(GpuPeers, SkipWithTheRemedyWhereTheyHoldNoCode) {
  plugin::require_amd_code("gfx90a+gfx1100", "gfx90a:sramecc+:xnack-");
  plugin::require_amd_code("gfx90a:xnack-+gfx1100", "gfx90a");
  plugin::require_nvidia_code(80, 90);
  EXPECT_THAT([] { plugin::require_amd_code("gfx1100", "gfx110:xnack-"); },
              ThrowsMessage<Unsupported>(testing::EndsWith("-Drocprim_archs=gfx110")));
  EXPECT_THAT([] { plugin::require_nvidia_code(90, 86); },
              ThrowsMessage<Unsupported>(testing::EndsWith("-Dcub_arch=86")));
}

TEST(Ptx, NamesAKernelThatLacksExternC) {
  const std::string ptx = "//\n.visible .entry _Z3sumPf(\n.param .u64 _Z3sumPf_param_0)";
  EXPECT_EQ(kernel_symbol(ptx, "", "sum"), "_Z3sumPf");
  EXPECT_EQ(kernel_symbol(ptx, "", "plain"), "plain");
}

}  // namespace
}  // namespace lockstep

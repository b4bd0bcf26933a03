// One plan for every size. Only an H100 has shapes by size, so these plans are made but never run.

#include <gmock/gmock.h>

#include "core/idle_device.hpp"
#include "core/trace.hpp"
#include "lockstep.hpp"
#include "tests/helpers/made_up_gpu.hpp"

namespace lockstep {
namespace {

class PlanForEverySize : public testing::Test {
 protected:
  static constexpr ElementType type = ElementType::u32;

  static DeviceInfo hopper() {
    DeviceInfo info = made_up_gpu();
    info.name = "NVIDIA H100 80GB HBM3";
    info.vendor = "nvidia";
    info.architecture = "sm_90";
    info.language = Language::hip;
    info.compute_units = 132;
    info.max_buffer_bytes = info.memory_bytes = u64{1} << 36U;
    info.features = {feature::subgroups, feature::atomics64};
    return info;
  }

  [[nodiscard]] Buffer array(u64 number, u64 n) { return {&device, type, number << 32U, n}; }

  /// The kernels and grids of one call, which must compile nothing.
  template <class Plan, class Call>
  std::vector<std::string> launches_of(Plan& plan, u64 n, u64 scratch_bytes, const Call& call) {
    Trace trace;
    device.set_trace(&trace);
    call(plan, array(0, n), array(1, n),
         array(2, scratch_bytes).as(ElementType::u8).slice(0, scratch_bytes));
    device.set_trace(nullptr);
    EXPECT_THAT(trace.builds, testing::IsEmpty());
    for (std::string& launch : trace.launches)
      launch.resize(std::min(launch.size(), launch.find('(')));
    return trace.launches;
  }

  /// `make` takes the typical size.
  template <class Make, class Call>
  void expect_as_if_made_for_each_size(const Make& make, const Call& call) {
    auto usual = make(std::nullopt);
    u64 scratch_bytes = 0;
    for (u64 n = 1; n < 1U << 29U; n += n / 2 + 1) {
      SCOPED_TRACE(n);
      auto sized = make(n);
      EXPECT_GE(usual.scratch_bytes(n), scratch_bytes);
      scratch_bytes = usual.scratch_bytes(n);
      EXPECT_EQ(launches_of(usual, n, scratch_bytes, call),
                launches_of(sized, n, sized.scratch_bytes(n), call));
    }
  }

  IdleDevice device{hopper(), {}};
};

using Size = std::optional<u64>;

TEST_F(PlanForEverySize, Scans) {
  expect_as_if_made_for_each_size([&](Size size) { return Scan(device, {.typical_size = size}); },
                                  [](Scan& plan, Buffer in, Buffer out, Buffer scratch) {
                                    plan.enqueue(in, out, scratch, {});
                                  });
}

TEST_F(PlanForEverySize, Reduces) {
  expect_as_if_made_for_each_size(
      [&](Size size) { return Reduce(device, {.typical_size = size}); },
      [](Reduce& plan, Buffer in, Buffer out, Buffer scratch) { plan.enqueue(in, out, scratch); });
}

TEST_F(PlanForEverySize, Selects) {
  expect_as_if_made_for_each_size([&](Size size) { return Select(device, {.typical_size = size}); },
                                  [&](Select& plan, Buffer in, Buffer out, Buffer scratch) {
                                    plan.enqueue(in, out, array(3, 2).as(ElementType::u64), scratch,
                                                 {Scalar::of(type, 7)});
                                  });
}

TEST_F(PlanForEverySize, Sorts) {
  expect_as_if_made_for_each_size(
      [&](Size size) { return BucketSort(device, {.type = type, .typical_size = size}); },
      [](BucketSort& plan, Buffer in, Buffer out, Buffer scratch) {
        plan.enqueue(in, out, scratch);
      });
}

TEST_F(PlanForEverySize, AScanOfFewTilesIsOneLaunch) {
  Scan scan(device, {});
  const auto call = [](Scan& plan, Buffer in, Buffer out, Buffer scratch) {
    plan.enqueue(in, out, scratch, {});
  };
  EXPECT_EQ(launches_of(scan, 700001, scan.scratch_bytes(700001), call).size(), 1U);
}

TEST_F(PlanForEverySize, ATypicalSizeCompilesOneShape) {
  Trace trace;
  device.set_trace(&trace);
  const Scan scan(device, {.typical_size = 60013});
  EXPECT_EQ(trace.builds.size(), 1U);
}

}  // namespace
}  // namespace lockstep

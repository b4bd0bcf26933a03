// What Device::time covers, and that timing changes nothing about the work.

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/scan/scan.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

using TimedSample = OnDevice;

/// A sleep gives only a lower bound, so a busy machine cannot fail this.
TEST_P(TimedSample, ReachesTheLastCommandOfWorkThatWaits) {
  const Allocation memory = device->allocate(8);
  for (u8 earlier = 1; earlier < 8; ++earlier) {
    const auto work = [&] {
      for (u8 command = 0; command < earlier; ++command) device->fill(memory.buffer(), command);
      device->finish();
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      device->fill(memory.buffer(), earlier);
    };
    EXPECT_GT(device->time(work, {.synchronises = true}).device_ns, 25e6) << +earlier;
  }
}

/// Each step needs the one before, and no processor takes five of them in a nanosecond.
TEST_P(TimedSample, CoversEveryLaunchOfHeldWork) {
  if (device->info().kind == DeviceKind::checker) GTEST_SKIP() << "a checker is never timed";
  constexpr u32 steps = 1 << 23;
  const auto chain =
      device->build({shape_parameters({}) + "#define ROWS 1\n", {"memory"}})->kernel("chain_steps");
  const Allocation sink = device->allocate(sizeof(u32));
  for (const u32 launches : {1U, 2U, 6U}) {
    for (u32 slow = 0; slow < launches; ++slow) {
      const auto work = [&] {
        for (u32 launch = 0; launch < launches; ++launch)
          device->launch(*chain, {},
                         {KernelArg::start_of(sink.buffer()), launch == slow ? steps : 1U});
      };
      EXPECT_GT(device->time(work, {}).device_ns, steps / 5) << slow << " of " << launches;
    }
  }
}

TEST_P(TimedSample, KeepsItsCommandsInOrderAndOutlivesTheirPlan) {
  const DeviceArray items(*device, "u32", "9 9 9 9");
  const Scan::Options options{.in_place = true,
                              .shape = {.wg = Extent{2}, .items = 1, .algo = "three_phase"}};
  auto scan = std::make_unique<Scan>(*device, options);
  const Allocation scratch = device->allocate(scan->scratch_bytes(4));
  const auto work = [&] {
    scan->enqueue(*items, *items, scratch.buffer(), {});
    device->fill((*items).slice(1, 1), 0);
    scan->enqueue(*items, *items, scratch.buffer(), {});
    scan.reset();
  };
  device->time(work, {});
  EXPECT_EQ(items.text(), "9 9 36 72");
}

INSTANTIATE_TEST_SUITE_P(Every, TimedSample, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

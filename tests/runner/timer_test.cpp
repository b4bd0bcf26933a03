// The `timing` detector, on made-up clocks.

#include "runner/execution/timer.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "backends/opencl/command_times.hpp"
#include "core/backend.hpp"
#include "core/finding.hpp"
#include "core/idle_device.hpp"
#include "tests/helpers/made_up_gpu.hpp"

namespace lockstep {
namespace {

/// The median that the timer accepts, or its finding.
std::string verdict_on(Sample each, TimedWork kind = {}) {
  IdleDevice gpu(made_up_gpu(), {});
  try {
    return std::to_string(
        std::lround(Timer(gpu)
                        .summarise({.take = {}, .samples = std::vector(5, each)}, {1, 4}, kind)
                        .median_ns));
  } catch (const FindingError& finding) {
    return finding.what();
  }
}

TEST(TimingDetector, RefusesClocksThatContradictEachOther) {
  EXPECT_EQ(verdict_on({1e6, 1.01e6}), "1000000");
  EXPECT_THAT(verdict_on({1e6, 0.8e6}), testing::StartsWith("timing: the device's clock says 1.0"));
  EXPECT_THAT(verdict_on({0, 1e4}), testing::StartsWith("timing: "));
}

TEST(TimingDetector, RefusesAPlugInWhoseWorkTheEventsMiss) {
  EXPECT_THAT(verdict_on({1e6, 2e6}, {.is_foreign = true}), testing::StartsWith("timing: "));
  EXPECT_EQ(verdict_on({1e6, 1.1e6}, {.is_foreign = true}), "1000000");
  EXPECT_EQ(verdict_on({1e6, 2e6}), "1000000") << "our own launches all have events";
}

TEST(TimingDetector, RetakesASpoiltSampleButNotForEver) {
  const auto device = load_backend("cpu").open(0, {});
  Timer timer(*device);
  int spoilt = 3;
  const auto take = [&] { return Sample{7, 8, spoilt-- > 0}; };
  EXPECT_FALSE(timer
                   .cold_sample(
                       {}, [] {}, take)
                   .is_spoilt);
  spoilt = 1000;
  EXPECT_THROW(timer.cold_sample(
                   {}, [] {}, take),
               FindingError);
}

TEST(PlugInTime, LeavesOutItsMarkers) {
  // Markers of 2000 with 1500 between them, and 9000 of work.
  EXPECT_EQ(opencl::bracketed_ns({0, 2000}, {3500, 5500}, {16000, 18000}), 9000);
  EXPECT_EQ(opencl::bracketed_ns({0, 2000}, {90000, 92000}, {100000, 102000}), 4000) << "a stall";
}

}  // namespace
}  // namespace lockstep

#include "runner/execution/executor.hpp"

#include <gtest/gtest.h>

#include "core/backend.hpp"
#include "core/idle_device.hpp"

namespace lockstep {
namespace {

constexpr u64 scratch_each = 1 << 20;

class ReferenceWithScratch : public Provider {
 public:
  ReferenceWithScratch() : Provider(own_provider()->info()) {}

  [[nodiscard]] Implementation prepare(Device& /*device*/, const Case& subject) const override {
    Implementation result = job_of<OwnKernels>(find_suite(subject.suite)).reference(subject);
    result.scratch = {{"scratch", BufferSpec::Role::scratch, ElementType::u8, scratch_each}};
    return result;
  }
};

/// How many of six shapes one job times.
size_t timed_together(u64 memory_bytes) {
  DeviceInfo info = load_backend("opencl").list().at(0);
  info.memory_bytes = memory_bytes;
  IdleDevice device(info, {});
  Providers providers;
  providers.push_back(std::make_unique<ReferenceWithScratch>());
  Job job{Job::Mode::time, {}};
  for (int wg = 1; wg <= 6; ++wg) {
    const Case partial = Case::parse("reduce/n=100/wg=" + std::to_string(wg));
    job.ids.push_back(find_suite("reduce").complete(partial).id());
  }
  size_t timed = 0;
  const auto on_result = [&](size_t, const CaseResult& result) {
    EXPECT_TRUE(result.time) << result.reason;
    ++timed;
  };
  Executor(device, providers, {}, {[](size_t) {}, on_result}).run(job);
  return timed;
}

TEST(Executor, LeavesShapesForAnotherJobOnceTheirScratchFillsAQuarterOfTheDevice) {
  EXPECT_EQ(timed_together(100 * scratch_each), 6U);
  EXPECT_EQ(timed_together(8 * scratch_each), 2U);
  EXPECT_EQ(timed_together(2 * scratch_each), 1U);
}

}  // namespace
}  // namespace lockstep

// What a newcomer's first command builds, runs and prints.

#include <set>

#include "cli/progress_bar.hpp"
#include "suites/suite.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using FirstRun = Workspace;

TEST_F(FirstRun, SmokeChecksEverySuiteOnEveryDeviceAndSaysWhatIsNext) {
  EXPECT_THAT(lockstep("run --profile smoke"), HasSubstr("Next, try:\n  lockstep devices"));
  const Report smoke = report();
  std::set<std::string> passed;
  size_t timed = 0;
  for (const CaseResult& result : smoke.cases) {
    if (result.status == Status::pass) passed.insert(result.suite + result.device);
    timed += result.time ? 1 : 0;
  }
  EXPECT_GE(smoke.head.devices.size(), 3U);
  EXPECT_EQ(passed.size(), built_in_suites().size() * smoke.head.devices.size());
  EXPECT_GT(timed, 0U);
}

TEST_F(FirstRun, ALogGetsAProgressLineOnlyOnceItsPeriodHasPassed) {
  testing::internal::CaptureStderr();
  ProgressBar().show({"cpu", 1, 9, 0});
  ProgressBar(0).show({"cpu", 3, 9, 2});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "lockstep: 3/9 cpu, 2 failed\n");
}

TEST_F(FirstRun, APeerThatDoesNotCompileStopsTheBuildOnlyIfItWasAskedFor) {
  const std::string step = source_path("scripts/build-peer").string();
  const std::string refusal = " a.o sh -c 'echo unsupported sm_70; exit 1'";
  EXPECT_EQ(shell(step + " required" + refusal).status, 1);
  const CommandResult optional = shell(step + " optional" + refusal);
  EXPECT_EQ(optional.status, 0);
  EXPECT_THAT(optional.output, HasSubstr("left out:\nunsupported sm_70"));
  write("b.o", "code");
  EXPECT_EQ(shell(step + " optional peer.so cp b.o peer.so && test -s peer.so").status, 0);
  EXPECT_EQ(shell(step + " optional peer.so false a.o b.o").output, "");
  EXPECT_EQ(fs::file_size(path("peer.so")), 0U);
}

}  // namespace
}  // namespace lockstep

#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using Cache = Workspace;

TEST_F(Cache, LosesItsOldestEntriesAndNothingElse) {
  const std::string oldest = "cache/" + std::string(32, 'a');
  const std::string newer = "cache/" + std::string(32, 'b');
  ASSERT_EQ(shell("mkdir cache && truncate -s 5M cache/thesis " + oldest + " " + newer +
                  " && touch -d 2001-01-01 cache/thesis " + oldest)
                .status,
            0);
  const CommandResult result = shell(
      "LOCKSTEP_CACHE_DIR=cache LOCKSTEP_CACHE_MIB=8 lockstep run reduce -d opencl:sim32 --profile "
      "smoke -a n=1");
  EXPECT_EQ(result.status, 0) << result.output;
  EXPECT_FALSE(fs::exists(path(oldest)));
  EXPECT_TRUE(fs::exists(path(newer)));
  EXPECT_TRUE(fs::exists(path("cache/thesis")));
}

}  // namespace
}  // namespace lockstep

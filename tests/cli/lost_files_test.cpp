// No command destroys a file that the user did not give it to replace.

#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

class UsersFiles : public Workspace {
 protected:
  const std::string run = "run reduce -d cpu -a n=10 -a type=u32 -a op=add --no-time";
};

TEST_F(UsersFiles, ThoseWithTheNamesOfOursAreNotReplaced) {
  for (const std::string name : {"journal", "report.json", "report.csv", "report.previous.json"}) {
    write(name, "dear diary");
    EXPECT_THAT(lockstep(run + " -o .", 2), HasSubstr(name + " is not Lockstep's"));
    EXPECT_EQ(read_file(path(name)), "dear diary");
    fs::remove(path(name));
  }
}

TEST_F(UsersFiles, AMistypedFlagLosesNoReport) {
  lockstep(run + " --seed 1");
  lockstep(run + " --seed 2");
  for (int times = 0; times < 2; ++times) lockstep(run + " --sead 3", 2);
  EXPECT_FALSE(fs::exists(path("results/report.json")));
  EXPECT_EQ(report("results/report.previous.json").head.run.seed, 1U);
  EXPECT_EQ(report("results/report.last.json").head.run.seed, 2U);
  lockstep(run + " --seed 3");
  EXPECT_EQ(report("results/report.previous.json").head.run.seed, 2U);
}

TEST_F(UsersFiles, AnOpenFileIsAppendedToAndARewrittenOneKeepsItsMode) {
  lockstep(run);
  EXPECT_THAT(shell("echo earlier >log && lockstep report results --to md --output /dev/stdout "
                    ">>log && cat log")
                  .output,
              StartsWith("earlier\n## Lockstep"));
  EXPECT_EQ(shell("chmod 640 log && lockstep report results --to md --output log && stat -c %a log")
                .output,
            "640\n");
}

TEST_F(UsersFiles, ApplyTakesPipesAndWritesBothOutputsOrNeither) {
  EXPECT_EQ(shell("seq 3 | lockstep apply scan -d cpu --input /dev/stdin --output /dev/stdout "
                  "2>/dev/null | xargs")
                .output,
            "1 3 6\n");
  write("keys.txt", "2\n1\n");
  write("sorted.txt", "earlier");
  lockstep(
      "apply bucket_sort -d cpu --input keys.txt --output sorted.txt --values-output /dev/full", 1);
  EXPECT_EQ(read_file(path("sorted.txt")), "earlier");
}

TEST_F(UsersFiles, WriteExpectKeepsWhatPeopleWroteAndRenewsWhatItDrafted) {
  const std::string right = read_file(source_path("examples/my_wg_reduce.cl"));
  const std::string draft =
      "run --kernel k.cl -d opencl:sim32 --profile smoke -a n=5 -a wg=4 -a type=u32 -a op=add "
      "--write-expect ";
  write("k.cl", right + "oops");
  write(
      "known.json",
      R"({"schema": 1, "expected": [{"id": "scan/*", "status": "fail", "reason": "a driver's bug"}],
                          "allow": [{"detector": "race", "at": "sum.cu:12", "reason": "never read"}]})");
  const auto keeps_ours = testing::AllOf(HasSubstr("a driver's bug"), HasSubstr("never read"));
  lockstep(draft + "known.json", 1);
  EXPECT_THAT(read_file(path("known.json")), testing::AllOf(keeps_ours, HasSubstr("impl=k")));
  write("k.cl", right);
  lockstep(draft + "known.json");
  EXPECT_THAT(read_file(path("known.json")), testing::AllOf(keeps_ours, Not(HasSubstr("impl=k"))));

  EXPECT_THAT(lockstep(draft + "k.cl", 2), HasSubstr("no expect file"));
  write("known.json", "// why\n[]");
  EXPECT_THAT(lockstep(draft + "known.json", 2), HasSubstr("comments"));
}

TEST_F(UsersFiles, AnEmptyCellKeepsItsRowOrIsRefused) {
  write("t.csv", "name,v\na,30\nb,\nc,10\nd,20\n");
  const std::string table = " -d cpu --input t.csv --column v --output out.txt";
  lockstep("apply bucket_sort --values-output order.txt" + table);
  EXPECT_EQ(read_file(path("order.txt")), "2\n3\n0\n");
  EXPECT_THAT(lockstep("apply scan" + table, 2), HasSubstr("row 2 of the data is empty"));
}

}  // namespace
}  // namespace lockstep

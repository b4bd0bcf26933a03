// The commands, as a user meets them.

#include <set>

#include "support/json_view.hpp"
#include "support/text.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using CommandLine = Workspace;
const std::string no_gpu = " -d cpu -d opencl:portable -d opencl:sim32 -d hip:sim64";

TEST_F(CommandLine, TheQuickProfilePassesWithOnlyTheListedSkips) {
  lockstep("run" + no_gpu);
  const Report quick = report();
  std::map<std::string, std::set<std::string>> skips;
  std::map<std::string, size_t> passes;
  for (const CaseResult& result : quick.cases) {
    const std::string backend =
        has_text(result.device, ":sim") ? "sim" : split(result.device, ':')[0];
    if (result.status == Status::skip) skips[backend].insert(result.detector());
    passes[result.device + result.suite] += result.status == Status::pass ? 1 : 0;
    if (result.suite == "pipeline" && result.status == Status::pass) {
      EXPECT_GE(result.metrics.at("matches"), 8) << result.id;
      EXPECT_EQ(result.metrics.contains("time_share_bwt"), result.time.has_value());
    }
    EXPECT_FALSE(result.time && backend == "sim") << "the checker's times mean nothing";
  }
  EXPECT_THAT(skips["cpu"], testing::IsEmpty());
  EXPECT_THAT(skips["sim"], ElementsAre("builtin"));
  EXPECT_THAT(skips["opencl"], testing::IsSubsetOf({"builtin", "fp16", "subgroups"}));
  for (const auto& [where, count] : passes) EXPECT_GT(count, 0U) << where;
  EXPECT_TRUE(quick.head.run.is_complete);
  EXPECT_THAT(lockstep("compare results --by device"), HasSubstr(" 0 disagree"));
}

TEST_F(CommandLine, TimesFollowFromTheirSamples) {
  lockstep("run scan --profile bench -d cpu -a type=u8 -a n=100000");
  const Report bench = report();
  const Timing time = bench.cases.at(0).time.value_or(Timing{});
  EXPECT_GE(time.samples_ns.size(), 21U);
  EXPECT_EQ(time.pass_medians_ns.size(), 3U);
  EXPECT_NEAR(time.items_per_second * time.median_ns / 1e9, 1e5, 1e-6);
  EXPECT_NEAR(time.bytes_per_second / time.items_per_second, 5, 1e-12);
  EXPECT_DOUBLE_EQ(time.copy_fraction,
                   time.bytes_per_second / bench.head.devices[0].copy_bytes_per_second);
  lockstep("run scan --profile bench -d cpu -a type=u8 -a n=100000 --no-time");
  EXPECT_FALSE(report().cases.at(0).time);
  EXPECT_TRUE(report("results/report.previous.json").cases.at(0).time);
}

TEST_F(CommandLine, BadUsageExitsTwoAndListsWhatIsValid) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"run sacn", "valid: wg_reduce, reduce, scan"},
      {"run scan -a size=1", "unknown axis 'size'; valid: type, acc"},
      {"run reduce -a op=xor", "valid: add, min, max"},
      {"run scan -a op=xor -a type=f32", "op=xor is for integer types"},
      {"run scan -a type=u32 -a init=-1", "init=-1 does not fit u32"},
      {"run bucket_partition -a pivots=5:2", "pivots must ascend, but 2 follows 5"},
      {"run bucket_partition -a type=f32 -a pivots=1:nan", "pivot 1 is NaN"},
      {"run block_sort -a algo=bitonic -a stable=true", "algo=bitonic is not stable"},
      {"run bwt -a n=2^26", "valid: 0 to 67108863"},
      {"run bwt -a n=9 -a stride=8", "stride must be at least lead + n"},
      {"run select -a keep=50", "keep is a share, from 0 to 1"},
      {"run select -a type=f32 -a threshold=nan", "threshold=nan is not a number of f32"},
      {"run -a impl=mine", "unknown impl 'mine'; valid: lockstep"},
      {"run reduce scan -a data=bad", "reduce, scan: axis data: 'bad' is unknown"},
      {"run --profile slow", "valid: quick, full, bench, smoke"},
      {"run -d cuda", "valid: cpu, opencl"},
      {"run --require fp8", "valid: fp16"},
      {"run --timeout 0", "--timeout"},
      {"run --seed -1", "-1"},
      {"run --kernel absent.cl", "cannot read absent.cl"},
      {"run --plugin absent.so", "absent.so"},
      {"run scan -d cpu -a n=2^50", "does not fit in memory on cpu"},
      {"run scan -d cpu -a n=2^50 -a segment=1", "at most 2^32-2 segments"},
      {"run scan -d cpu -a n=2^63", "does not fit in memory on cpu"},
      {"list scan --template hip", "wg_reduce"},
      {"frobnicate", "frobnicate"}};
  for (const auto& [arguments, message] : mistakes) {
    EXPECT_THAT(lockstep(arguments, 2), HasSubstr(message));
  }
  EXPECT_FALSE(fs::exists(path("results")));
}

TEST_F(CommandLine, NothingToRunExitsThree) {
  EXPECT_THAT(lockstep("run -d opencl:no-such-card", 3), HasSubstr("no device matches"));
  const std::string builtin = "run wg_reduce -d hip:sim32 -a algo=builtin -a n=1";
  EXPECT_THAT(lockstep(builtin, 3), HasSubstr("no case ran"));
  EXPECT_THAT(lockstep(builtin + " --require fp16,builtin", 1), HasSubstr("required: builtin"));
}

TEST_F(CommandLine, SanitizeAlsoRunsOurKernelsUnderOclgrind) {
  if (!has_optional_program("oclgrind")) return;
  const std::string run = "run reduce --profile smoke -d opencl:portable -a n=100 --no-time";
  const auto checked = testing::ContainsRegex("reduce +opencl:oclgrind +lockstep +1 +0");
  EXPECT_THAT(lockstep(run + " --sanitize"), checked);
  EXPECT_THAT(lockstep(run), Not(HasSubstr("oclgrind")));
}

TEST_F(CommandLine, OclgrindRaisesNoAlarmOverGroupsThatFencesOrder) {
  if (!has_optional_program("oclgrind")) return;
  const std::string sweep =
      " --profile smoke -d opencl:oclgrind -a wg=32 -a items=2 -a algo=single_pass --no-time";
  for (const char* work : {"reduce", "select -a in_place=true"}) {
    EXPECT_THAT(lockstep("run " + (work + sweep) + " -a n=64"), HasSubstr(" 0 failed, 0 skipped"));
    lockstep("run " + (work + sweep) + " -a n=300", 3);
    ASSERT_FALSE(report().cases.empty());
    for (const CaseResult& result : report().cases) EXPECT_EQ(result.detector(), "group_order");
  }
  EXPECT_THAT(lockstep("run scan -a in_place=true -a n=300" + sweep),
              HasSubstr(" passed, 0 failed, 0 skipped"));
}

TEST_F(CommandLine, OclgrindRaisesNoAlarmOverItsOwnLimits) {
  if (!has_optional_program("oclgrind")) return;
  // The sort's counts take the place of a smaller buffer that the scan freed. The inverse, if
  // optimised, has an instruction that Oclgrind cannot run.
  for (const char* work : {"scan bucket_sort -a type=u64", "bwt -a direction=inverse"}) {
    EXPECT_THAT(
        lockstep("run " + std::string(work) +
                 " --profile smoke -d opencl:oclgrind -a n=65 -a wg=32 -a items=2 --no-time"),
        HasSubstr(" passed, 0 failed, 0 skipped"));
  }
  // So has a hybrid sort, which takes more keys.
  EXPECT_THAT(
      lockstep("run bucket_sort -a type=u64 --profile smoke -d opencl:oclgrind -a n=301 --no-time"),
      HasSubstr("1 passed, 0 failed, 0 skipped"));
}

TEST_F(CommandLine, ASkipNamesItsLimit) {
  lockstep("run scan -d hip:sim32 -a n=1 -a wg=1024,1025 -a items=1,128 -a type=u64 -a op=add", 3);
  std::set<std::string> limits;
  for (const CaseResult& result : report().cases) limits.insert(result.detector());
  EXPECT_THAT(limits, ElementsAre("", "group_size", "local_memory"));
}

TEST_F(CommandLine, DevicesSaysWhyABackendHasNone) {
  const JsonView listed = JsonView::parse(lockstep("devices --json"), "devices");
  EXPECT_EQ(listed["devices"].items().at(0)["id"].text(), "cpu");
  EXPECT_THAT(shell("mkdir none && OCL_ICD_VENDORS=none lockstep devices").output,
              HasSubstr("No opencl device: no driver is registered in none"));
}

TEST_F(CommandLine, ApplyWritesTheResultOnEveryDevice) {
  write("in.csv", "name,value\na,3\nc,-1\nd,4\n");
  for (const std::string device : {"cpu", "opencl:portable", "hip:sim32", "hip:sim64"}) {
    EXPECT_THAT(lockstep("apply scan --input in.csv --column value --output out.txt -d " + device),
                HasSubstr("passed its check"));
    EXPECT_EQ(read_file(path("out.txt")), "3\n2\n6\n");
    fs::remove(path("out.txt"));
  }
  lockstep("apply reduce --input in.csv --column 1 --output out.txt -a op=min -a type=f32 -d cpu");
  EXPECT_EQ(read_file(path("out.txt")), "-1\n");
  for (const std::string sort : {"bucket_sort", "block_sort", "bucket_partition -a pivots=0:4"}) {
    lockstep("apply " + sort + " --input in.csv --column 1 --output sorted.txt -d hip:sim32");
    EXPECT_EQ(read_file(path("sorted.txt")), "-1\n3\n4\n") << sort;
  }
}

TEST_F(CommandLine, ApplyLosesNothingOnBadInput) {
  write("in.txt", "1\n-2\n");
  write("out.txt", "kept");
  EXPECT_THAT(lockstep("apply scan --input in.txt --output out.txt -a type=u32", 2),
              HasSubstr("in.txt: line 2: -2 does not fit u32"));
  lockstep("apply scan --input in.txt --output out.txt -a op=min,max", 2);
  lockstep("apply scan --input in.txt --output ./in.txt", 2);
  lockstep("apply scan --input in.txt --output absent/out.txt", 2);
  EXPECT_EQ(read_file(path("out.txt")), "kept");
  EXPECT_EQ(read_file(path("in.txt")), "1\n-2\n");
}

TEST_F(CommandLine, ASuiteFileChoosesTheCases) {
  EXPECT_THAT(lockstep("run -d cpu --dry-run " + copy("tests/fixtures/suite-1.json")),
              HasSubstr("12 cases would run"));
  write("bad.json", R"({"sweeps": [{"suite": "scan", "axes": {"op": ["mul"]}}]})");
  EXPECT_THAT(lockstep("run bad.json", 2),
              HasSubstr("bad.json: sweeps[0].axes.op: axis op: 'mul'"));
}

TEST_F(CommandLine, ASuiteFilePairsAndExcludes) {
  const std::string cases = lockstep("run -d cpu --dry-run " + copy("examples/suite.json"));
  EXPECT_THAT(cases, HasSubstr("13 cases would run"));
  EXPECT_THAT(cases, Not(HasSubstr("wg=128/items=8")));
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {R"("paired": {"wg": [1, 2], "items": [1]})", "sweeps[0].paired.items: expected 2 values"},
      {R"("exclude": [{"wgs": 1}])", "sweeps[0].exclude[0].wgs: unknown axis"},
      {R"("exclude": [{"impl": "lockstep"}])", "excludes every case"},
      {R"("time": true, "time": false)", "\"time\" is given twice"},
      {R"("axes": {"wg": "1..9000:1", "n": "1..9000:1"})", "exceeds 10000000 cases"},
      {R"("cover": "pairs", "axes": {"wg": "1..9000:1"})", "at most 300 values"}};
  for (const auto& [keys, message] : mistakes) {
    write("bad.json", R"({"sweeps": [{"suite": "scan", )" + keys + "}]}");
    EXPECT_THAT(lockstep("run bad.json", 2), HasSubstr(message));
  }
}

TEST_F(CommandLine, TheKernelCacheIsSharedAndMendsItself) {
  const std::string run =
      "LOCKSTEP_CACHE_DIR=cache lockstep run reduce -d hip:sim32 -a n=9 -a wg=3 "
      "-a items=1 -a type=u32 -a op=add -a algo=auto -a path=auto -a segment=none";
  EXPECT_EQ(shell(run + " --no-cache && test ! -e cache").status, 0);
  EXPECT_EQ(shell("{ " + run + " -o a & " + run + " -o b && wait $!; }").status, 0);
  const fs::path entry = path(first_line(shell("find cache -maxdepth 1 -type f").output));
  // A second link shows whether the entry is replaced.
  fs::create_hard_link(entry, path("first"));
  EXPECT_EQ(shell(run).status, 0);
  EXPECT_TRUE(fs::equivalent(entry, path("first")));

  const auto size = fs::file_size(entry);
  fs::resize_file(entry, size / 2);
  EXPECT_EQ(shell(run).status, 0);
  EXPECT_GT(fs::file_size(entry), size / 2);
  EXPECT_EQ(
      shell(run + " --build-options=-DOTHER && test $(find cache -maxdepth 1 -type f | wc -l) = 2")
          .status,
      0);
}

}  // namespace
}  // namespace lockstep

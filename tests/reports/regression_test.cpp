// `compare BASE NEW`: its verdicts, and how often it errs on simulated runs.

#include "reports/compare/regression.hpp"

#include "reports/formats/json_reader.hpp"
#include "reports/formats/writers.hpp"
#include "reports/terminal/pass_region.hpp"
#include "reports/timing_flags.hpp"
#include "support/random.hpp"
#include "tests/helpers/report_maker.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using Kind = Change::Kind;
using Regression = Workspace;

/// Nearly normal, with a deviation of 1.
double noise(Random& random) {
  double sum = -6;
  for (int term = 0; term < 12; ++term) sum += static_cast<double>(random.below(1000)) / 1000;
  return sum;
}

/// Each case drifts as a whole, which its samples do not show.
Report simulated_run(Random& random, double drift, size_t slowed_cases, double slowdown) {
  Report report = report_on_gpu();
  for (size_t index = 0; index < 30; ++index) {
    const double level = 1e6 * (1 + drift * noise(random)) * (index < slowed_cases ? slowdown : 1);
    std::vector<double> samples(21);
    for (double& sample : samples) sample = level * (1 + 0.002 * noise(random));
    add_case(report, "scan/n=" + std::to_string(index), Status::pass, samples);
  }
  return report;
}

int alarms_in_200(double drift, size_t slowed_cases, double slowdown, double threshold) {
  Random random(1);
  int alarms = 0;
  for (int pair = 0; pair < 200; ++pair) {
    const Report base = simulated_run(random, drift, 0, 1);
    const Report next = simulated_run(random, drift, slowed_cases, slowdown);
    alarms += compare_reports(base, next, threshold).fails_the_gate() ? 1 : 0;
  }
  return alarms;
}

TEST(Gate, DriftAloneSeldomFailsIt) { EXPECT_LE(alarms_in_200(0.013, 0, 1, 0.05), 4); }
TEST(Gate, OneCaseSlowedByATenthFailsIt) { EXPECT_GE(alarms_in_200(0.007, 1, 1.1, 0.05), 198); }

TEST(Gate, ManySlowedCasesDoNotPassForDrift) {
  EXPECT_EQ(alarms_in_200(0.007, 15, 1.2, 0.05), 200);
  EXPECT_EQ(alarms_in_200(0.007, 30, 1.1, 0.05), 200);
}

TEST(Gate, NeitherFasterNorWithinTheThresholdFailsIt) {
  EXPECT_EQ(alarms_in_200(0.001, 3, 0.5, 0.05) + alarms_in_200(0.001, 3, 1.1, 0.15), 0);
}

TEST(Gate, SpeedUpsDoNotHideARegression) {
  std::array reports = {report_on_gpu(), report_on_gpu()};
  for (const double ratio : {0.5, 0.6, 0.7, 0.8, 0.55, 1.0, 1.001, 1.002, 1.003, 1.3}) {
    for (Report& report : reports) {
      report.head.devices[0].kind = "cpu";
      add_case(report, std::to_string(ratio), Status::pass,
               std::vector(9, &report == reports.data() ? 1e6 : 1e6 * ratio));
    }
  }
  const Comparison comparison = compare_reports(reports[0], reports[1], 0.05);
  EXPECT_TRUE(comparison.fails_the_gate());
  EXPECT_EQ(comparison.changes.at(0).result->id, "1.300000");
}

class TwoRuns : public testing::Test {
 protected:
  TwoRuns() {
    for (Report* report : {&base, &next}) add_case(*report, "scan", Status::pass, {1e6, 1e6, 1e6});
  }
  [[nodiscard]] Comparison compared() const { return compare_reports(base, next, 0.05); }

  Report base = report_on_gpu();
  Report next = report_on_gpu();
};

TEST_F(TwoRuns, APartialOneFailsTheGateAndAShardIsNamed) {
  base.head.run.shard = next.head.run.shard = {2, 3, ""};
  EXPECT_FALSE(compared().fails_the_gate());
  EXPECT_THAT(compared().warnings, testing::Contains(HasSubstr("only one shard, 2/3")));
  base.head.run.is_complete = false;
  EXPECT_TRUE(compared().fails_the_gate());
  std::swap(base, next);
  EXPECT_TRUE(compared().fails_the_gate());
}

TEST_F(TwoRuns, WhatOnlyOneMeasuredIsNotCompared) {
  base.cases[0].time.reset();
  EXPECT_EQ(compared().changes.at(0).kind, Kind::not_compared);
  next.cases[0].time.reset();
  next.cases[0].status = Status::skip;
  next.cases[0].limit = ladder_limit;
  EXPECT_EQ(compared().changes.at(0).kind, Kind::not_compared);
  EXPECT_FALSE(compared().fails_the_gate());
}

TEST_F(TwoRuns, AFailureCountsThoughItHasATime) {
  next.cases[0].status = Status::fail;
  EXPECT_EQ(compared().changes.at(0).kind, Kind::newly_failing);
}

TEST_F(TwoRuns, ASlowClockExcusesOnlySoMuch) {
  base.cases[0].time.value().clock_probe_ns = 100;
  next.cases[0].time =
      Timing{.median_ns = 3e6, .samples_ns = {3e6, 3e6, 3e6}, .clock_probe_ns = 300};
  EXPECT_EQ(compared().changes.at(0).kind, Kind::slower);
}

TEST(PassRegions, NoRuleContradictsAFailureOrRestsOnAFewCases) {
  const auto at = [](int n, Status status) {
    CaseResult result;
    result.axes = {{"n", std::to_string(n)}};
    result.status = status;
    return result;
  };
  PassRegion region;
  region.add(at(1, Status::pass));
  region.add(at(2, Status::pass));
  region.add(at(99, Status::fail));
  EXPECT_THAT(region.describe(), HasSubstr("no clear rule"));
  for (int n = 3; n < 20; ++n) region.add(at(n, n <= 10 ? Status::pass : Status::fail));
  EXPECT_THAT(region.describe(), StartsWith("passes for n up to 10 only"));
  region.add_counterexample(at(9, Status::fail));
  EXPECT_THAT(region.describe(), StartsWith("passes for n up to 8 only"));

  PassRegion sampled;
  for (int n = 1; n < 40; n += 2) sampled.add(at(n, n < 20 ? Status::pass : Status::fail));
  EXPECT_THAT(sampled.describe(), StartsWith("passes for n tried up to 19 only"));
}

TEST(Gate, OnAHostOneGoodPassOutweighsBursts) {
  const auto verdict = [](const std::vector<double>& passes) {
    std::array reports = {report_on_gpu(), report_on_gpu()};
    for (Report& report : reports) {
      report.head.devices[0].kind = "cpu";
      const std::vector own = &report == reports.data() ? std::vector(3, 1e6) : passes;
      add_case(report, "scan", Status::pass, own).time.value().pass_medians_ns = own;
    }
    return name_of(compare_reports(reports[0], reports[1], 0.05).changes.at(0).kind);
  };
  EXPECT_EQ(verdict({1e6, 2e6, 1e6}), "same");
  EXPECT_EQ(verdict({2e6, 2e6, 1.1e6}), "too noisy to tell");
  EXPECT_EQ(verdict({1.5e6, 3e6, 1.5e6}), "slower");
}

TEST_F(Regression, EveryCaseGetsItsVerdict) {
  Report base = report_on_gpu("hip:0");
  Report next = report_on_gpu("hip:3");
  next.head.devices[0].driver = "2.0";
  const auto both = [&](const std::string& id, Status before, Status after) {
    add_case(base, id, before);
    add_case(next, id, after);
  };
  const auto timed = [&](const std::string& id, const std::vector<double>& after) {
    add_case(base, id, Status::pass, {1e6, 1e6, 1e6});
    add_case(next, id, Status::pass, after);
  };
  both("newly failing", Status::pass, Status::crash);
  both("newly skipped", Status::pass, Status::skip);
  both("fixed", Status::fail, Status::pass);
  both("same/failing", Status::fail, Status::fail);
  add_case(base, "missing");
  add_case(next, "added");
  add_case(next, "newly failing/added", Status::fail);
  timed("missing/time", {});
  timed("slower", {2e6, 2e6, 2e6});
  timed("faster", {5e5, 5e5, 5e5});
  timed("same", {1e6, 1e6, 1e6});
  timed("too noisy to tell", {6e5, 1.2e6, 2e6});
  timed("too noisy to tell/throttled", {1.3e6, 1.3e6, 1.3e6});
  base.cases.back().time.value().clock_probe_ns = 100;
  next.cases.back().time.value().clock_probe_ns = 130;

  const Comparison comparison = compare_reports(base, next, 0.05);
  EXPECT_EQ(comparison.changes.size(), 13U);
  for (const Change& change : comparison.changes) {
    EXPECT_EQ(name_of(change.kind), change.result->suite) << change.result->id;
    EXPECT_EQ(change.fails_the_gate, change.kind <= Kind::slower) << change.result->id;
  }
  EXPECT_THAT(comparison.warnings, ElementsAre(HasSubstr("the driver differs")));

  write_report(base, "json", path("base.json"));
  write_report(next, "json", path("new.json"));
  EXPECT_THAT(lockstep("compare base.json new.json -o out", 1), HasSubstr("2.000x"));
  EXPECT_TRUE(JsonView::read(path("out/compare.json"))["failed"].flag());
  EXPECT_THAT(read_file(path("out/compare.md")), HasSubstr("| slower | 1.000 ms | 2.000 ms |"));
  const std::string known =
      R"([{"id": "newly f*", "status": "flaky"}, {"id": "*", "status": "skip"},
                               {"id": "missing*", "status": "missing"})";
  write("known.json", known + "]");
  lockstep("compare base.json new.json --expect known.json", 1);
  lockstep("compare base.json new.json --expect known.json --threshold 101");
  write("known.json", known + R"(, {"id": "slower", "status": "slower"}])");
  EXPECT_THAT(lockstep("compare base.json new.json --expect known.json"),
              HasSubstr("slower (expected)"));
}

TEST(Gate, AnotherCardIsComparedWithAWarningAndAnotherBackendIsMissing) {
  Report base = report_on_gpu("hip:0", "old card");
  Report next = report_on_gpu("hip:0", "new card");
  Report other = report_on_gpu("opencl:0", "old card");
  for (Report* report : {&base, &next, &other}) add_case(*report, "scan");
  EXPECT_FALSE(compare_reports(base, next, 0.05).fails_the_gate());
  EXPECT_THAT(compare_reports(base, next, 0.05).warnings,
              ElementsAre(HasSubstr("was old card"), HasSubstr("speed was not compared")));
  EXPECT_EQ(compare_reports(base, other, 0.05).changes.at(0).kind, Kind::missing);
}

TEST(GoogleBenchmark, RepetitionsAreSamplesAndAggregatesAreNotCases) {
  const Report report = read_report(source_path("tests/fixtures/gbench.json"));
  std::vector<std::string> cases;
  for (const CaseResult& result : report.cases) {
    cases.push_back(result.id + " " +
                    (result.time ? std::to_string(static_cast<int>(result.time->median_ns))
                                 : name_of(result.status)));
  }
  EXPECT_THAT(cases, ElementsAre("old/8 2000", "NaN_mean 500000000", "summed 7000000",
                                 "broken fail", "later skip", "instant pass"));
  EXPECT_THAT(report.head.notes, ElementsAre(HasSubstr("1 case had no time above 0")));
}

TEST(TimingFlags, NameEachDoubt) {
  Timing time{100, {100, 100, 101}, 0, 0, 1e9, 0, 102};
  flag_samples(time, 100, true);
  set_against_ceiling(time, 1e9, true);
  EXPECT_THAT(time.flags, testing::IsEmpty());
  time.samples_ns = {80, 100, 130};
  flag_samples(time, 90, true);
  set_against_ceiling(time, 0.5e9, true);
  EXPECT_THAT(time.flags, ElementsAre("noisy", "throttled", "impossible"));
}

}  // namespace
}  // namespace lockstep

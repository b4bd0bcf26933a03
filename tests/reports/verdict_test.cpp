#include "reports/verdict.hpp"

#include "reports/compare/regression.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/json_writer.hpp"
#include "tests/helpers/report_maker.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

TEST(CaseVerdict, FollowsFromTheKindOfFindingAndFromWhoAsked) {
  using enum Finding::Kind;
  struct Row {
    Finding found;
    std::string when_asked;
    std::string as_second_opinion;
  };
  const std::vector<Location> line = {{"k.cl", 3}};
  const std::vector<Row> table = {
      {{race, "", line}, "fail", "fail"},
      {{mismatch, ""}, "fail", "fail"},
      {{crash, ""}, "crash", "crash"},
      {{killed, ""}, "crash", "crash"},
      {{endless_loop, "", line}, "timeout", "timeout"},
      {{deadline, "", line}, "timeout", "skip, unchecked"},
      {{source_error, "", line}, "fail", "skip"},
      {{source_error, ""}, "fail", "skip, unchecked"},
      {{not_modelled, "", line}, "skip, unchecked", "skip"},
      {{own_fault, ""}, "skip, unchecked", "skip, unchecked"},
      {Finding::of_gap("memory", ""), "skip, unchecked", "skip, unchecked"},
      {Finding::of_limit("fp64", ""), "skip", "skip"},
      {Finding::of_limit("fp16", ""), "fail", "fail"}};
  for (const Row& row : table) {
    for (const bool is_second_opinion : {false, true}) {
      CaseResult result;
      conclude(result, {row.found}, {is_second_opinion, false, {"fp16"}});
      EXPECT_EQ(name_of(result.status) + (result.leaves_a_gap() ? ", unchecked" : ""),
                is_second_opinion ? row.as_second_opinion : row.when_asked)
          << name_of(row.found.kind);
    }
  }
}

TEST(CaseVerdict, AFaultComesBeforeAGapAndBothAreKept) {
  CaseResult result;
  conclude(result, {Finding::of_gap("stopped", "early"),
                    {Finding::Kind::race, "here", {{"a/k.cu", 2, 5, "reads", "x"}}}});
  const CaseResult read = parse_case(JsonView::parse(to_json(result), "case"));
  EXPECT_EQ(read.status, Status::fail);
  EXPECT_EQ(read.unchecked, "stopped: early");
  ASSERT_EQ(read.findings.size(), 1U);
  EXPECT_EQ(read.findings[0].text(), result.reason);
}

Report failing_with(const std::vector<Location>& races) {
  Report report = report_on_gpu();
  std::vector<Finding> found;
  found.reserve(races.size());
  for (const Location& place : races) found.push_back({Finding::Kind::race, "", {place}});
  conclude(add_case(report, "check/impl=k"), found);
  return report;
}

TEST(CaseVerdict, CompareKnowsAFindingThatMovedFromANewOne) {
  const Report base = failing_with({{"base/k.cu", 2, 1, "", "*a += 1;"}});
  const auto fails = [&](const std::vector<Location>& races) {
    return compare_reports(base, failing_with(races), 0.05).fails_the_gate();
  };
  EXPECT_FALSE(fails({{"new/k.cu", 9, 1, "", "  *a += 1;"}}));
  EXPECT_FALSE(fails({{"new/k.cu", 2, 1, "", "*sum += 1;"}}));
  EXPECT_TRUE(fails({{"new/k.cu", 3, 1, "", "*b += 1;"}}));
  EXPECT_TRUE(fails({{"new/k.cu", 2, 1, "", "*a += 1;"}, {"new/k.cu", 7, 1, "", "*a += 1;"}}));
}

TEST(CaseVerdict, AReleasedReportsFindingsAndArgumentsAreRecovered) {
  const CaseResult old = parse_case(JsonView::parse(
      R"({"id": "check/impl=k", "suite": "check", "device": "hip:sim32", "status": "fail",
    "reason": "race: at k.cu:1\nsrc/k.cu:1:36: here\n    1 | x\n\nAlso, guard: at k.cu:2\nsrc/k.cu:2:9: there\nIt printed:\nz.cu:7: noise",
    "replay": "lockstep check src/k.cu -d hip:sim32 -- 96 'a b'"})",
      "case"));
  ASSERT_EQ(old.findings.size(), 2U);
  EXPECT_EQ(old.findings[0].identity(), "race\nsrc/k.cu:1");
  EXPECT_EQ(old.findings[1].identity(), "guard\nsrc/k.cu:2");
  EXPECT_EQ(old.id, "check/impl=k/args=96 'a b'");
  EXPECT_EQ(old.source, "src/k.cu");
}

}  // namespace
}  // namespace lockstep

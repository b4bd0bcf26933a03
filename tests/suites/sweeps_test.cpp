// Axis values, expressions, and what the stock profiles cover.

#include <fmt/format.h>

#include <set>

#include "runner/plan/plan.hpp"
#include "runner/providers/provider.hpp"
#include "suites/kit/covering.hpp"
#include "suites/kit/expression.hpp"
#include "support/text.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

std::string values_of(const std::string& text) {
  const AxisRequest request = AxisRequest::parse(text);
  return join(find_suite("wg_reduce").find_axis(request.name)->parse(join(request.items, ",")),
              " ");
}

std::vector<Case> cases_of(const std::string& profile, const std::vector<AxisRequest>& axes = {}) {
  std::vector<Case> cases;
  for (const auto& planned :
       make_plan({stock_profile(profile).sweeps, axes, {own_provider()->info()}}).cases) {
    cases.push_back(Case::parse(planned.id));
  }
  return cases;
}

std::vector<AxisList> word_lists(const Suite& suite) {
  std::vector<AxisList> lists;
  for (const Axis& axis : suite.axes()) {
    if (axis.kind == Axis::Kind::word || axis.kind == Axis::Kind::numbers)
      lists.push_back({axis.name, axis.words});
  }
  return lists;
}

/// Such as "op=add type=u32". A value is also paired with itself.
std::set<std::string> pairs_in(const std::vector<Case>& cases, const Suite& suite) {
  std::set<std::string> pairs;
  const auto lists = word_lists(suite);
  for (auto a = lists.begin(); a != lists.end(); ++a) {
    for (auto b = a; b != lists.end(); ++b) {
      std::set<std::pair<std::string_view, std::string_view>> values;
      for (const Case& one : cases) {
        if (one.suite == suite.name()) values.emplace(one[a->axis], one[b->axis]);
      }
      for (const auto& [x, y] : values)
        pairs.insert(fmt::format("{}={} {}={}", a->axis, x, b->axis, y));
    }
  }
  return pairs;
}

TEST(AxisValues, EverySpellingExpands) {
  EXPECT_EQ(values_of("n=1000,2^20,16M,2^32+5,1000"), "1000 1048576 16777216 4294967301");
  EXPECT_EQ(values_of("n=2^10..2^12"), "1024 2048 4096");
  EXPECT_EQ(values_of("n=0..4"), "0 1 2 4");
  EXPECT_EQ(values_of("wg=1..7:3,16x4,auto"), "1 4 7 16x4 auto");
  EXPECT_EQ(values_of("wg=[2:6:2]"), "2 4 6");
  EXPECT_EQ(values_of("type=[i32, f32]"), "i32 f32");
  EXPECT_EQ(values_of("n[pow2]=[4:8:4]"), "16 256");
}

TEST(AxisValues, NonsenseIsRefused) {
  for (const char* text :
       {"n=", "n=-1", "n=1.5", "n=2^64", "n=99999999999999999999", "n=9..1", "n=1..9:0",
        "n=1..2^40:1", "wg=0", "wg=4x0", "wg=2x2x2x2", "op=sum", "n"}) {
    EXPECT_THROW(values_of(text), UsageError) << text;
  }
}

TEST(Expression, FollowsArithmetic) {
  const Case subject = Case::parse("scan/n=10/wg=4/acc=f64/mode=exclusive/in_place=true");
  const std::vector<std::pair<const char*, u64>> answers = {
      {"1 + 2 * 3 - 4", 3},
      {"(n - 11 + wg) / 2", 1},
      {"ceil_div(n, wg)", 3},
      {"round_up(n,wg)", 12},
      {"n % wg == 2", 1},
      {"max(n, min(wg, 99))", 10},
      {"next_pow2(n)", 16},
      {"log2(n)", 3},
      {"sizeof(acc) + sizeof(u16)", 10},
      {"mode.exclusive + mode.inclusive + in_place", 2}};
  for (const auto& [text, answer] : answers) EXPECT_EQ(evaluate(text, subject), answer) << text;
  EXPECT_EQ(substitute("{acc} x[{wg * 2}]", subject), "f64 x[8]");
  for (const char* text : {"", "n +", "(n", "m", "n / 0", "wg - n", "mode", "f(n)", "n n",
                           "4000000000 * 4000000000"}) {
    EXPECT_THROW(evaluate(text, subject), UsageError) << text;
  }
}

TEST(Profiles, QuickHasEveryValueWithinItsBuilds) {
  const auto cases = cases_of("quick");
  for (const Suite* suite : built_in_suites()) {
    const auto covered = pairs_in(cases, *suite);
    for (const auto& [axis, words] : word_lists(*suite)) {
      for (const auto& word : words) {
        EXPECT_TRUE(covered.contains(fmt::format("{0}={1} {0}={1}", axis, word)))
            << suite->name() << " " << word;
      }
    }
  }
  std::set<std::string> builds;
  for (const Case& one : cases) builds.insert(one.id_without({"n", "data", "offset"}));
  EXPECT_LE(builds.size(), 500U);
}

TEST(Profiles, QuickGivesAUsersWgReduceEveryOperatorOnEveryType) {
  const auto covered = pairs_in(cases_of("quick"), find_suite("wg_reduce"));
  for (const char* type : {"u32", "i32", "i64", "u64", "f32", "f64"}) {
    for (const char* op : {"add", "min", "max"}) {
      EXPECT_TRUE(covered.contains(fmt::format("type={} op={}", type, op))) << type << " " << op;
    }
  }
}

TEST(Profiles, FullHasEveryValidPair) {
  const auto cases = cases_of("full");
  for (const Suite* suite : built_in_suites()) {
    const auto covered = pairs_in(cases, *suite);
    const auto valid = cover(*suite, suite->open_case(), word_lists(*suite), Cover::all);
    for (const auto& pair : pairs_in(valid, *suite)) {
      EXPECT_TRUE(covered.contains(pair)) << suite->name() << " " << pair;
    }
  }
}

TEST(Profiles, SizesLieOnBothSidesOfEveryBoundary) {
  const auto sizes = edge_sizes(Case::parse("scan/wg=100/items=3"));
  for (const int size :
       {0, 1, 7, 31, 32, 33, 63, 64, 65, 99, 100, 101, 299, 300, 301, 599, 600, 601}) {
    EXPECT_TRUE(contains(sizes, std::to_string(size))) << size;
  }
}

TEST(Profiles, GivenAxesAreCrossedAndLeaveOutSuitesThatLackTheValue) {
  std::set<std::string> combinations;
  for (const Case& one :
       cases_of("quick", {{"op", {"affine"}}, {"wg", {"5", "9"}}, {"n", {"3", "4"}}})) {
    if (one.has("op")) combinations.insert(one.suite + one["type"] + one["wg"] + one["n"]);
  }
  EXPECT_THAT(combinations, ElementsAre("scanu6453", "scanu6454", "scanu6493", "scanu6494"));
}

}  // namespace
}  // namespace lockstep

// The tuner: its search on made-up times, its files, and the command on a real device.

#include <cmath>

#include "core/idle_device.hpp"
#include "primitives/tuning/tuning_table.hpp"
#include "runner/execution/executor.hpp"
#include "runner/tuning/tuner.hpp"
#include "support/json_view.hpp"
#include "tests/helpers/made_up_gpu.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

/// Times that rise away from single_pass at 512 x 16. `auto` is three_phase at 64 x 4.
SearchResult search_with(const std::function<bool(const Case&)>& is_wrong, bool has_time = true,
                         Coverage coverage = Coverage::climb) {
  const auto run = [&](bool checks, const std::vector<Case>& cases) {
    std::vector<CaseResult> results;
    for (const Case& asked : cases) {
      const Case shape =
          asked.fixes("wg") ? asked : Case::parse("scan/wg=64/items=4/algo=three_phase");
      CaseResult& result = results.emplace_back(blank_result(asked, "hip:0"));
      result.resolved = {{"wg", shape["wg"]}, {"items", shape["items"]}, {"algo", shape["algo"]}};
      const auto steps_from = [&](const char* axis, double best) {
        return std::fabs(std::log2(static_cast<double>(shape.count(axis)) / best));
      };
      const double time = 10 + steps_from("wg", 512) + 2 * steps_from("items", 16) +
                          (shape["algo"] == "single_pass" ? 0 : 4);
      if (checks && is_wrong(shape)) result.status = Status::fail;
      if (result.status == Status::pass) result.time = Timing{time, {time}};
    }
    return results;
  };
  const Suite& scan = find_suite("scan");
  return search_shapes(
      scan.complete(scan.open_case()), DeviceKind::gpu,
      {std::bind_front(run, false), std::bind_front(run, true), [=] { return !has_time; }},
      coverage);
}

std::string winner_of(const SearchResult& result) {
  return result.winner ? result.winner->used("algo") + " " + result.winner->used("wg") + "x" +
                             result.winner->used("items")
                       : "none";
}

TEST(Search, FindsTheBestShapeWithoutTryingMost) {
  const SearchResult result = search_with([](const Case&) { return false; });
  EXPECT_EQ(winner_of(result), "single_pass 512x16");
  EXPECT_GE(result.in_grid, 60U);
  EXPECT_LT(result.tried, result.in_grid / 2);
}

TEST(Search, AnExhaustiveOneTriesEveryShape) {
  const SearchResult result =
      search_with([](const Case&) { return false; }, true, Coverage::whole_grid);
  EXPECT_EQ(winner_of(result), "single_pass 512x16");
  EXPECT_EQ(result.tried, result.in_grid);
}

TEST(Search, AShapeThatFailsItsCheckNeverWins) {
  const SearchResult result =
      search_with([](const Case& shape) { return shape.count("wg") >= 512; });
  EXPECT_EQ(winner_of(result), "single_pass 256x16");
  EXPECT_THAT(result.failures, Not(testing::IsEmpty()));
  EXPECT_EQ(winner_of(search_with([](const Case&) { return true; })), "none");
}

TEST(Search, WithNoTimeLeftTheOldChoiceStays) {
  EXPECT_EQ(winner_of(search_with([](const Case&) { return false; }, false)), "three_phase 64x4");
}

TEST(TuningFile, ThisDeviceComesFirstThenItsVendor) {
  const fs::path fixture = source_path("tests/fixtures/tuning-1.json");
  const TuningTable table = TuningTable::read(fixture);
  EXPECT_EQ(table.text(), read_file(fixture));
  const auto wg_for = [&](const char* name, const char* vendor, ElementType type, u64 n) {
    return table.find({name, vendor, "hip", "gpu"}, "scan", type, n).value_or(TunedShape{}).wg;
  };
  EXPECT_EQ(wg_for("big card", "nvidia", ElementType::u32, 9), 128U);
  EXPECT_EQ(wg_for("small card", "nvidia", ElementType::u32, 9), 32U);
  EXPECT_EQ(wg_for("new card", "nvidia", ElementType::u32, 9), 128U);
  EXPECT_EQ(wg_for("big card", "nvidia", ElementType::u32, 1 << 30), 256U);
  EXPECT_EQ(wg_for("new card", "nvidia", ElementType::u32, 1 << 30), 1U)
      << "single_pass is not lent";
  EXPECT_EQ(wg_for("big card", "nvidia", ElementType::u64, 9), 1U);
  EXPECT_EQ(wg_for("new card", "amd", ElementType::u32, 9), 1U);
}

TEST(TuningFile, AutoGivesEveryShippedShape) {
  size_t entries = 0;
  for (const JsonView& owner :
       JsonView::read(source_path("primitives/tuning/shipped_tuning.json"))["devices"].items()) {
    DeviceInfo info = made_up_gpu();
    info.name = owner["name"].text();
    info.vendor = owner["vendor"].text();
    info.language = owner["language"].text() == "hip" ? Language::hip : Language::opencl;
    info.architecture = "sm_90";
    info.memory_bytes = info.max_buffer_bytes = u64{64} << 30U;
    info.features = {feature::subgroups, feature::atomics64};
    IdleDevice device(info, {});
    for (const JsonView& entry : owner["shapes"].items()) {
      const Suite& suite = find_suite(entry["suite"].text());
      std::vector<std::string> axes;
      if (suite.find_axis("type") != nullptr) axes.push_back("type=" + entry["type"].text());
      for (const TuningProblem& problem : tuning_problems({entry["suite"].text()}, axes)) {
        if (problem.size->name != entry["size"].text()) continue;
        const Case shape{"", job_of<OwnKernels>(suite).prepare(device, problem.subject).resolved};
        EXPECT_EQ(shape["algo"], entry["algo"].text()) << entry.place();
        EXPECT_EQ(shape.count("wg"), entry["wg"].count()) << entry.place();
        EXPECT_EQ(shape.has("items") ? shape.count("items") : 1, entry["items"].count())
            << entry.place();
        ++entries;
      }
    }
  }
  EXPECT_GT(entries, 50U);
}

using Tune = Workspace;

TEST_F(Tune, AutoReadsWhatWasSavedAndADamagedFileIsKept) {
  const auto with_file = [&](const std::string& arguments, int status = 0) {
    const CommandResult result = shell("LOCKSTEP_TUNING=new/tuning.json lockstep " + arguments);
    EXPECT_EQ(result.status, status) << result.output;
    return result.output;
  };
  const std::string tune = "tune reduce -d opencl:portable -a type=u32 -a n=1000 --budget 1";
  EXPECT_THAT(with_file(tune), HasSubstr("Saved 1 shape"));
  std::string saved = read_file(path("new/tuning.json"));
  EXPECT_THAT(saved, HasSubstr(R"({"suite":"reduce","type":"u32","size":"small","algo")"));
  write("new/tuning.json",
        saved.substr(0, saved.find("\"algo\"")) + R"("algo":"two_phase","wg":5,"items":3}]}]})");
  with_file("run reduce --profile bench -d opencl:portable -a type=u32 -a n=1000,1M --no-time");
  EXPECT_EQ(report().cases.at(0).used("wg") + report().cases.at(0).used("items"), "53");
  EXPECT_NE(report().cases.at(1).used("wg"), "5");

  EXPECT_THAT(
      with_file("tune select -d opencl:portable -a type=u32 -a values=u32 -a n=1000 --budget 0.1"),
      HasSubstr("select/pairs u32 small"));
  saved = read_file(path("new/tuning.json"));
  write("new/tuning.json",
        saved.substr(0, saved.rfind("\"algo\"")) + R"("algo":"runs","wg":5,"items":3}]}]})");
  with_file(
      "run select --profile bench -d opencl:portable -a type=u32 -a n=1000 -a values=u32,none -a "
      "in_place=false --no-time");
  for (const CaseResult& result : report().cases)
    EXPECT_EQ(result.used("wg") == "5", result.axis("values") == "u32");

  write("new/tuning.json", R"({"schema": 2})");
  for (const auto& command : {tune, std::string("run reduce -d cpu")}) {
    EXPECT_THAT(with_file(command, 2), HasSubstr("new/tuning.json: schema: version 2 is unknown"));
  }
  EXPECT_EQ(read_file(path("new/tuning.json")), R"({"schema": 2})");
  lockstep("tune -d hip:sim32", 3);
  lockstep("tune scan -a op=min", 2);
}

}  // namespace
}  // namespace lockstep

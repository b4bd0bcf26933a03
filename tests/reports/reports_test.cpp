#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "formats/rows.hpp"
#include "reports/compare/side_by_side.hpp"
#include "reports/formats/csv_writer.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/json_writer.hpp"
#include "reports/statistics.hpp"
#include "runner/providers/kernel_files.hpp"
#include "suites/suite.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using Reports = Workspace;

bool fits_schema(const std::string& text, const std::string& kind = "report") {
  using Adapter = valijson::adapters::NlohmannJsonAdapter;
  const auto rules = nlohmann::json::parse(read_file(source_path("docs/" + kind + ".schema.json")));
  const auto document = nlohmann::json::parse(text, nullptr, true, true);
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(Adapter(rules), schema);
  return valijson::Validator().validate(schema, Adapter(document), nullptr);
}

CaseResult timed(const std::string& device, const std::string& n, const std::string& wg,
                 double ns) {
  CaseResult result;
  result.id = "scan/n=" + n + "/wg=" + wg;
  result.suite = "scan";
  result.device = device;
  result.axes = {{"n", n}, {"wg", wg}, {"items", "1"}};
  result.time = Timing{ns, {ns}};
  return result;
}

TEST_F(Reports, ARunWithEveryKindOfCaseFitsTheSchema) {
  write("wrong.hip",
        replaced(read_file(source_path("examples/my_wg_reduce.hip")), "partial[0]", "0"));
  lockstep(
      "run wg_reduce --kernel wrong.hip -d cpu -d hip:sim32 -a impl=lockstep,wrong -a n=3 "
      "-a wg=2,2000,2x2 -a type=f32 -a op=add",
      1);
  const std::string text = read_file(path("results/report.json"));
  EXPECT_TRUE(fits_schema(text));
  EXPECT_FALSE(fits_schema(replaced(text, R"("status":"skip")", R"("status":"maybe")")));
  EXPECT_FALSE(fits_schema(replaced(text, R"("status":"pass")", R"("status":"fail")")))
      << "only a case that passed has a time";
  const std::string table = read_file(path("results/report.csv"));
  size_t rows = 0;
  for (RowReader row(table, ','); row.next();) ++rows;
  EXPECT_EQ(rows, report().cases.size() + 1);
}

TEST(DescriptionSchema, HoldsTheExamplesAndTheirContracts) {
  size_t files = 0;
  for (const auto& entry : fs::recursive_directory_iterator(source_path("examples"))) {
    const bool is_contract = is_contract_file(entry);
    if (entry.path().extension() != ".json" || !(is_contract || is_meant_as_description(entry)))
      continue;
    const std::string text = nlohmann::json::parse(read_file(entry), nullptr, true, true).dump();
    const char* schema = is_contract ? "contract" : "description";
    EXPECT_TRUE(fits_schema(text, schema)) << entry;
    EXPECT_FALSE(
        fits_schema(replaced(text, is_contract ? "\"shape\"" : "\"groups\"", "\"size\""), schema))
        << entry;
    ++files;
  }
  EXPECT_GE(files, 12U);
}

TEST(SuiteSchema, HoldsTheProjectsOwnFiles) {
  for (const char* name :
       {"docs/performance.json", "examples/suite.json", "tests/fixtures/suite-1.json"}) {
    const std::string text = read_file(source_path(name));
    EXPECT_TRUE(fits_schema(text, "suite")) << name;
    EXPECT_FALSE(fits_schema(replaced(text, "\"axes\"", "\"axis\""), "suite")) << name;
  }
  for (const Suite* suite : built_in_suites()) {
    const fs::path file =
        source_path("suites") / suite->name() / (suite->name() + "_profiles.json");
    for (const auto& sweeps : nlohmann::json::parse(read_file(file), nullptr, true, true)) {
      EXPECT_TRUE(fits_schema(nlohmann::json{{"sweeps", sweeps}}.dump(), "suite")) << file;
    }
  }
}

TEST_F(Reports, VersionOneOpensWhole) {
  const fs::path fixture = source_path("tests/fixtures/report-1.json");
  const Report old = read_report(fixture);
  JsonReportWriter writer(path("again.json"), old.head);
  for (const CaseResult& result : old.cases) writer.add(result);
  writer.commit();
  // Keys have been added since. None may be lost or changed.
  for (const auto& step :
       nlohmann::json::diff(nlohmann::json::parse(read_file(fixture)),
                            nlohmann::json::parse(read_file(path("again.json")))))
    EXPECT_EQ(step["op"], "add") << step;
}

TEST_F(Reports, ANewerVersionIsRefused) {
  write("new.json", R"({"schema": 99})");
  EXPECT_THAT(lockstep("compare new.json --by device", 2), HasSubstr("version 99 is unknown"));
}

TEST_F(Reports, ADriversTextStaysText) {
  CaseResult result = timed("cpu", "1", "1", 1);
  result.reason = "=1+1, \"x\" \xff";
  EXPECT_TRUE(nlohmann::json::accept(to_json(result)));
  CsvReportWriter writer(path("r.csv"), {}, true);
  writer.add(result);
  writer.commit();
  EXPECT_THAT(read_file(path("r.csv")), HasSubstr(R"("'=1+1, ""x"" )"));
}

TEST(SideBySide, RatiosAreAtEqualShapesAndAtEachOnesBest) {
  Report report;
  report.head.devices = {{"a", "", "", "0:1", ""}, {"b", "", "", "0:1", ""}};
  report.cases = {timed("a", "8", "1", 10), timed("a", "8", "2", 40), timed("b", "8", "1", 80),
                  timed("b", "8", "2", 80), timed("a", "9", "1", 10), timed("b", "9", "1", 20)};
  const SideBySide result = compare_sides(report, "device");
  EXPECT_EQ(result.disagreements, 0U);
  EXPECT_THAT(result.text, HasSubstr("Both sides are one card"));
  EXPECT_THAT(result.text, testing::ContainsRegex("8 +10 ns +80 ns +4.000x +8.000x"));
  EXPECT_THAT(result.text, testing::ContainsRegex("geometric mean +2.828x +4.000x"));

  report.head.devices[1].pci = "0:2";
  report.cases.back().status = Status::fail;
  EXPECT_EQ(compare_sides(report, "device").disagreements, 1U);
  EXPECT_THAT(compare_sides(report, "device").text, HasSubstr("different cards"));
}

TEST(SideBySide, AFailureAtAShapeThatOnlyOneSideHasCounts) {
  Report report;
  report.cases = {timed("a", "8", "1", 10), timed("b", "8", "1", 10), timed("b", "8", "2", 10)};
  report.cases.back().status = Status::fail;
  EXPECT_EQ(compare_sides(report, "device").disagreements, 1U);
}

TEST(Statistics, AnOutlierMovesNeitherMedianNorNoise) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_NEAR(relative_noise({99, 100, 101, 100, 1e9}), 0.0148, 1e-4);
}

}  // namespace
}  // namespace lockstep

// `report`: shards and devices merged, and each format as its own consumer reads it.

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "reports/formats/json_reader.hpp"
#include "reports/formats/writers.hpp"
#include "reports/merge.hpp"
#include "support/text.hpp"
#include "tests/helpers/report_maker.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

const std::string hostile = "</script><img src=x onerror=alert(1)> | @all ``` \x01]]>&";

class ReportFormats : public Workspace {
 protected:
  void write_hostile_report() {
    Report report = report_on_gpu("hip:0", hostile);
    CaseResult& failure = add_case(report, "scan/n=7/wg=3", Status::fail);
    failure.reason = "mismatch: " + hostile;
    failure.replay = "lockstep run scan -a n=7";
    failure.metrics["error_bound_share"] = NAN;
    add_case(report, "scan/n=8/wg=3", Status::skip).reason = "=cmd()";
    for (const std::string wg : {"32", "64"}) {
      add_case(report, "scan/n=1024/wg=" + wg, Status::pass, std::vector(9, 1e6)).resolved = {
          {"wg", wg}};
    }
    write_report(report, "json", path("report.json"));
  }

  /// The page once its scripts have run, and then `script`.
  std::string browse(const std::string& file, const std::string& script = "") {
    write("shown.html", read_file(path(file)) + "<script>" + script +
                            ";for (const one of [...document.scripts]) one.remove();</script>");
    return shell(
               "chromium --headless --disable-gpu --disable-background-networking --no-first-run "
               "--disable-component-update $([ $(id -u) = 0 ] && echo --no-sandbox) "
               "--user-data-dir=profile --dump-dom shown.html 2>/dev/null")
        .output;
  }
};

TEST_F(ReportFormats, ShardsHoldExactlyTheSweepsCases) {
  const std::string run = "run wg_reduce reduce -d cpu --no-time ";
  lockstep(run + "-o whole");
  for (const char* shard : {"1/3 -o 1", "2/3 -o 2", "3/3 -o 3"}) lockstep(run + "--shard " + shard);
  EXPECT_LE(report("1").cases.size() - report("3").cases.size(), 1U);
  lockstep("report 3 1 2 --to json --output merged.json");
  const auto ids_in = [&](const std::string& name) {
    std::multiset<std::string> ids;
    for (const CaseResult& result : report(name).cases) ids.insert(result.id + result.digest);
    return ids;
  };
  EXPECT_TRUE(ids_in("merged.json") == ids_in("whole"));
  EXPECT_TRUE(report("merged.json").head.run.is_complete);

  EXPECT_THAT(lockstep("report 1 3 --to json --output part.json", 1), HasSubstr("shard 2/3"));
  EXPECT_THAT(lockstep("report part.json --to junit"), HasSubstr("the run is partial"));
  EXPECT_THAT(lockstep("report 2 --to md", 1), HasSubstr("shard 1/3, 3/3"));
  EXPECT_THAT(lockstep("report 1 2 3 2 --to csv", 2), HasSubstr("shard 2/3 is doubled"));
  EXPECT_THAT(lockstep("report whole 1 --to csv", 2), HasSubstr("both hold"));
  EXPECT_THAT(lockstep("report 1 --to md --output 1/report.json", 2), HasSubstr("would overwrite"));
  for (const char* shard : {"0/3", "4/3", "1", "1/0"}) lockstep(run + "--shard " + shard, 2);
}

TEST(Merge, TwoMachinesFirstCardsStayApart) {
  std::vector<NamedReport> parts = {{"a", report_on_gpu("hip:0", "one")},
                                    {"b", report_on_gpu("hip:0", "other")}};
  for (NamedReport& part : parts) add_case(part.report, "scan");
  const Report merged = merge_reports(parts).report;
  EXPECT_EQ(merged.cases.at(1).device, "hip:1");
  EXPECT_EQ(merged.head.devices.at(1).name, "other");
}

TEST_F(ReportFormats, TextStaysText) {
  write_hostile_report();
  EXPECT_TRUE(std::isnan(report(".").cases[0].metrics["error_bound_share"]));
  EXPECT_THAT(lockstep("report . --to csv"), HasSubstr(",'=cmd(),"));
  const std::string markdown = lockstep("report . --to md");
  EXPECT_THAT(markdown, HasSubstr(R"(| \</script\>\<img src=x onerror=alert(1)\> \| @&#8203;all)"));
  EXPECT_THAT(markdown, HasSubstr("``````\nscan/n=7/wg=3 on hip:0\nmismatch: </script>"));
  EXPECT_THAT(shell("lockstep report . --to junit | xmllint --xpath "
                    "'concat(//testsuite/@failures, //testsuite/@skipped, //failure)' -")
                  .output,
              StartsWith("11mismatch: " + replaced(hostile, "\x01", "\xef\xbf\xbd") +
                         "\nreplay: lockstep run"));
}

TEST_F(ReportFormats, GoogleBenchmarksScriptAcceptsOurs) {
  write_hostile_report();
  lockstep("report . --to gbench --output g.json");
  const CommandResult result =
      shell("/usr/bin/python3 /usr/share/benchmark/compare.py --no-color benchmarks g.json g.json");
  EXPECT_EQ(result.status, 0) << result.output;
  EXPECT_THAT(result.output, testing::ContainsRegex("wg=32/device=hip:0_median +.0.0000"));
  EXPECT_THAT(lockstep("compare g.json g.json"), HasSubstr("4 same (1 still failing)"));
}

TEST_F(ReportFormats, ThePageWorksInChromium) {
  if (!has_optional_program("chromium")) return;
  write_hostile_report();
  lockstep("report . --to html --output page.html");
  const std::string page = browse("page.html", "");
  EXPECT_THAT(page, HasSubstr("<div class=\"bar\""));
  EXPECT_THAT(page, HasSubstr("1 failed, 2 passed, 1 skipped"));
  EXPECT_THAT(page, HasSubstr("<th>64</th><td style="));
  EXPECT_THAT(page, HasSubstr("&lt;/script&gt;&lt;img src=x"));
  EXPECT_THAT(page, Not(HasSubstr("<img")));

  EXPECT_THAT(page, HasSubstr("scan on hip:0: mismatch, in 1 case. The smallest found:"));
  const std::string facts = browse("page.html", R"(
      const sortBy = (name) => [...document.querySelectorAll('#cases th button')].find(one => one.textContent.startsWith(name)).click();
      const cells = (row) => [...document.querySelectorAll('#cases tr')[row].children].map(one => one.textContent);
      sortBy('wg');
      sortBy('wg');
      document.title = [cells(0), cells(1)].join(' | '))");
  EXPECT_THAT(facts, HasSubstr("<title>outcome,suite,device,time,GB/s,of copy,n,wg \u25bc,remark | "
                               "pass,scan,hip:0,1 ms,1,100%,2^10,64,</title>"));

  const std::string opened =
      browse("page.html", "document.querySelector('#matrix .bad button').click()");
  EXPECT_THAT(opened, HasSubstr("Cases (1)"));
  EXPECT_THAT(opened, HasSubstr("<pre>lockstep run scan -a n=7</pre>"));
  lockstep("compare . . -o compared");
  EXPECT_THAT(browse("compared/compare.html"), HasSubstr("same · 1.000x"));
}

TEST_F(ReportFormats, ThePageLeadsWithRatiosAndLetsAContractsReaderChooseTheSize) {
  if (!has_optional_program("chromium")) return;
  Report report = report_on_gpu();
  for (const auto& [impl, ns] : {std::pair{"mine", 1e6}, {"theirs", 4e6}}) {
    for (const char* sizes : {"rows=2/cols=8", "rows=2/cols=16", "rows=2/cols=32", "rows=4/cols=8"})
      add_case(report, fmt::format("scan/{}/impl={}", sizes, impl), Status::pass,
               std::vector(9, ns))
          .size = 16;
  }
  const auto title_with = [&](const std::string& script) {
    write_report(report, "html", path("page.html"));
    return browse("page.html",
                  script + R"(;document.title = [document.querySelector('#ratios td').textContent,
        charts[0].options.scales.x.title.text, ...charts[0].data.datasets.map(one => one.label)].join('|'))");
  };
  EXPECT_THAT(
      title_with(""),
      HasSubstr("<title>4×|cols|hip:0 rows=2 impl=mine|hip:0 rows=2 impl=theirs|hip:0 copy<"));
  report.head.devices.at(0).copy_bytes_per_second *= 100;
  EXPECT_THAT(title_with("const size = document.querySelector('#charts select'); size.value = "
                         "'rows'; size.onchange({target: size})"),
              HasSubstr("<title>4×|rows|hip:0 cols=8 impl=mine|hip:0 cols=8 impl=theirs<"));
}

}  // namespace
}  // namespace lockstep

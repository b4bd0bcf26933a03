#include <fmt/format.h>

#include "reports/formats/escape.hpp"
#include "reports/formats/writers.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// The element that a case holds, if any. A known failure is skipped, as test runners show them.
std::string outcome_of(const CaseResult& result) {
  if (result.fails_the_run())
    return result.status == Status::pass || result.status == Status::fail ? "failure" : "error";
  if (result.leaves_a_gap()) return "error";
  return result.status == Status::pass ? "" : "skipped";
}

/// What the case took, as test runners mean it. Another tool's report has only the benchmark's
/// time.
double seconds_of(const CaseResult& result) {
  return result.seconds > 0 || !result.time ? result.seconds : result.time->median_ns / 1e9;
}

std::string class_of(const CaseResult& result) {
  const std::string impl = result.axis("impl");
  return result.suite + (impl.empty() || impl == "lockstep" ? "" : "." + impl) + "." +
         result.device;
}

std::string test_case(const CaseResult& result) {
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.9f}")",
                  xml_text(class_of(result)), xml_text(result.id), seconds_of(result));
  const std::string outcome = outcome_of(result);
  if (outcome.empty()) return opening + "/>\n";
  std::string reason = result.reason;
  if (const auto& known = result.expectation) {
    reason = fmt::format("expected to {} ({}): {}", known->status, known->reason,
                         reason.empty() ? "passed" : reason);
  }
  if (result.leaves_a_gap()) reason = "not checked: " + result.unchecked + "\n" + reason;
  if (outcome == "skipped")
    return fmt::format("{}><skipped message=\"{}\"/></testcase>\n", opening,
                       xml_text(first_line(reason)));
  return fmt::format("{0}><{1} type=\"{2}\" message=\"{3}\">{4}</{1}></testcase>\n", opening,
                     outcome, result.leaves_a_gap() ? "unchecked" : name_of(result.status),
                     xml_text(first_line(reason)), xml_text(reason + "\nreplay: " + result.replay));
}

}  // namespace

void write_junit(const Report& report, const fs::path& path) {
  std::map<std::string, std::vector<const CaseResult*>> suites;
  for (const CaseResult& result : report.cases)
    suites[result.suite + " on " + result.device].push_back(&result);
  // Or a run that was cut short would show as green.
  CaseResult partial;
  partial.id = "complete";
  partial.suite = "run";
  partial.status = Status::crash;
  partial.reason = "the run is partial\n" + join(report.head.notes, "\n");
  if (!report.head.run.is_complete) suites["run"].push_back(&partial);

  AtomicFile file(path);
  file.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lockstep\">\n");
  for (const auto& [name, cases] : suites) {
    std::map<std::string, size_t> counts;
    double seconds = 0;
    for (const CaseResult* result : cases) {
      ++counts[outcome_of(*result)];
      seconds += seconds_of(*result);
    }
    file.write(
        fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
                    "skipped=\"{}\" time=\"{:.6f}\">\n",
                    xml_text(name), cases.size(), counts["failure"], counts["error"],
                    counts["skipped"], seconds));
    for (const CaseResult* result : cases) file.write(test_case(*result));
    file.write("  </testsuite>\n");
  }
  file.write("</testsuites>\n");
  file.commit();
}

}  // namespace lockstep

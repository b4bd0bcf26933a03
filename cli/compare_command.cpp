#include <fmt/format.h>

#include <future>

#include "cli/commands.hpp"
#include "reports/compare/regression_text.hpp"
#include "reports/compare/side_by_side.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/writers.hpp"
#include "reports/merge.hpp"
#include "runner/failures/expectations.hpp"

namespace lockstep {
namespace {

int compare_by_axis(const CompareRequest& request) {
  std::vector<NamedReport> parts;
  parts.push_back({request.base, read_report(request.base)});
  if (!request.next.empty()) parts.push_back({request.next, read_report(request.next)});
  const Report report = merge_reports(std::move(parts)).report;
  const SideBySide comparison = compare_sides(report, request.axis);
  fmt::print("{}", comparison.text);
  if (!request.output.empty()) {
    make_directories(request.output);
    write_html(report, fs::path(request.output) / "compare.html");
  }
  return comparison.disagreements > 0 ? some_failed : all_passed;
}

/// Without what the id repeats, and what only a failure needs.
Report read_lean(const std::string& path, bool keeps_replays) {
  Report report = read_report(path, [=](CaseResult& result) {
    result.resolved = {{"wg", result.used("wg")}, {"items", result.used("items")}};
    result.axes = CaseResult::Values();
    result.metrics.clear();
    if (!keeps_replays) std::string().swap(result.replay);
  });
  if (report.cases.empty()) throw UsageError(path + " holds no cases");
  return report;
}

int compare_runs(const CompareRequest& request) {
  const Expectations known = request.expect.empty() ? Expectations() : Expectations(request.expect);
  auto reading = std::async(std::launch::async, read_lean, request.base, false);
  const Report next = read_lean(request.next, true);
  const Report base = reading.get();
  const auto is_excused = [&](const Change& change, const DeviceRecord& device) {
    const bool is_status = change.kind <= Change::Kind::newly_skipped;
    if (change.kind == Change::Kind::unchecked) return known.lists(*change.result, device, "skip");
    return known.lists(*change.result, device,
                       is_status ? name_of(change.result->status) : name_of(change.kind));
  };
  const Comparison comparison =
      compare_reports(base, next, request.threshold_percent / 100, is_excused);
  fmt::print("{}", comparison_text(comparison));
  if (!request.output.empty()) write_comparison(comparison, request.output);
  if (comparison.fails_the_gate()) return some_failed;
  return comparison.leaves_a_gap() ? not_checked : all_passed;
}

}  // namespace

int compare_command(const CompareRequest& request) {
  if (!(request.threshold_percent >= 0 && request.threshold_percent <= 1e6)) {
    throw UsageError("--threshold takes a percentage that is not negative");
  }
  if (!request.axis.empty()) return compare_by_axis(request);
  if (request.next.empty()) throw UsageError("compare takes two reports, or one and --by AXIS");
  return compare_runs(request);
}

}  // namespace lockstep

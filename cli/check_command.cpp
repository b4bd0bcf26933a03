#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "reports/terminal/text_table.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

Report check_aloud(const CheckRequest& request, const RunRequest& run) {
  constexpr double log_period = 10;
  ProgressBar bar(log_period);
  bool is_mid_line = false;
  const auto show = [&](std::string_view text) {
    bar.wipe();
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    is_mid_line = !text.ends_with('\n');
  };
  std::string device;
  CheckListener listener;
  listener.on_output = show;
  listener.on_start = [&](const std::string& id) {
    device = id;
    show(fmt::format("{}== The program on {}\n", is_mid_line ? "\n" : "", id));
  };
  listener.on_progress = [&](const std::string& launch, u64 done, u64 total) {
    if (is_mid_line && bar.is_on_terminal()) show("\n");
    bar.show({launch + ", on " + device, done, total});
  };
  Report report = check_program(request, run, listener);
  if (is_mid_line) show("\n");
  return report;
}

/// A finding that both widths share is shown once.
std::string findings_text(const Report& report) {
  struct Shown {
    std::string cause;
    std::string text;
    std::vector<std::string> devices;
  };
  std::vector<Shown> all;
  for (const CaseResult& result : report.cases) {
    if (!is_failure(result.status) || !result.fails_the_run()) continue;
    for (const Finding& finding : result.findings) {
      const std::string cause = finding.identity();
      auto same = std::ranges::find_if(all, [&](const Shown& one) {
        return one.cause == cause && !contains(one.devices, result.device);
      });
      if (same == all.end()) same = all.insert(all.end(), {cause, finding.text(), {}});
      same->devices.push_back(result.device);
    }
  }
  std::string text;
  for (const Shown& one : all)
    text += fmt::format("FAILED on {}:\n  {}\n\n", join(one.devices, " and "),
                        join(split(trim(one.text), '\n'), "\n    "));
  return text;
}

std::string verdict_of(const CaseResult& result) {
  if (result.status == Status::skip) {
    const std::string why =
        result.findings.empty() ? result.unchecked : result.findings.front().text();
    return (result.expectation ? "not checked, as expected: " : "not checked: ") +
           join(split(trim(why), '\n'), "\n    ");
  }
  if (result.leaves_a_gap())
    return "failed as expected, but was not checked to its end: " + result.unchecked;
  if (result.expectation && result.fails_the_run() == (result.status == Status::pass) &&
      result.expectation->status != "flaky") {
    return fmt::format("{}: {}",
                       result.status == Status::pass ? "UNEXPECTED PASS, where a failure is known"
                                                     : "failed as expected",
                       result.expectation->reason);
  }
  if (result.fails_the_run()) return "failed\n  replay: " + result.replay;
  if (result.status != Status::pass) return "failed, and is known to be flaky";
  return fmt::format("passed: {:.0f} launch{} in {:.1f} s", result.metrics.at("launches"),
                     result.metrics.at("launches") == 1 ? "" : "es", result.seconds);
}

}  // namespace

int check_command(const CheckRequest& request, const RunRequest& run) {
  const Report report = check_aloud(request, run);
  fmt::print("\n{}", findings_text(report));
  for (const std::string& note : report.head.notes) fmt::print("Note: {}\n", note);
  for (const CaseResult& result : report.cases)
    fmt::print("{} {}\n", result.device, verdict_of(result));
  const fs::path folder = run.output;
  fmt::print("Reports: {} and {}\n", (folder / "report.json").string(),
             (folder / "report.csv").string());
  if (std::ranges::any_of(report.cases, &CaseResult::fails_the_run)) return some_failed;
  return std::ranges::any_of(report.cases, &CaseResult::leaves_a_gap) ? not_checked : all_passed;
}

}  // namespace lockstep

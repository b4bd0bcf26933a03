#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "support/interruption.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

int list_cases(const PreparedRun& run) {
  u64 count = 0;
  for (const Target& target : run.targets) {
    for (const PlannedCase& planned : run.plan.cases) {
      if (run.admit(planned, target).kind != Admission::Kind::runs) continue;
      fmt::print("{} {}\n", target.device.id, planned.id);
      ++count;
    }
  }
  fmt::print(stderr, "{} cases would run.\n", count);
  return count > 0 ? all_passed : not_checked;
}

Outcome run_with_progress(const PreparedRun& run) {
  ProgressBar bar;
  return run_sweep(run, [&](const Progress& progress) { bar.show(progress); });
}

void suggest_next_steps(const std::string& program) {
  fmt::print(R"(
That was a first look. Next, try:
  {0} devices                 the devices here, and why any is missing
  {0} run                     every value of every axis; some minutes
  {0} run --profile bench     speed at large sizes
  {0} list wg_reduce --template hip > mine.hip
  {0} run --kernel mine.hip   check a kernel of your own
  {0} check main.hip          check a whole HIP or CUDA program
)",
             shell_word(program));
}

}  // namespace

int sweep_command(const RunRequest& request, bool is_dry, bool& has_report) {
  const PreparedRun run = prepare_run(request);
  if (is_dry) return list_cases(run);
  defer_interruptions();
  const Outcome outcome = run_with_progress(run);
  has_report = true;
  const fs::path folder = request.output;
  fmt::print("{}Reports: {} and {}\n", outcome.summary.text(outcome.head),
             (folder / "report.json").string(), (folder / "report.csv").string());
  if (outcome.stopped_by) std::rethrow_exception(outcome.stopped_by);
  if (outcome.summary.failed() > 0) return some_failed;
  if (outcome.summary.unchecked() > 0 && outcome.summary.ran() > 0) return not_checked;
  if (request.profile == "smoke" && outcome.summary.ran() > 0) suggest_next_steps(request.program);
  // With more shards than cases, some have none.
  if (outcome.summary.ran() > 0 || (run.plan.cases.empty() && outcome.summary.unchecked() == 0))
    return all_passed;
  throw MissingDevice("no case ran: each was skipped, out of scope, or for another kind of device");
}

}  // namespace lockstep

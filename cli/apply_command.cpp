#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "reports/terminal/summary.hpp"
#include "runner/plan/prepared_run.hpp"
#include "runner/workers/worker_pool.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

void check_output(const fs::path& output, const fs::path& input) {
  std::error_code absent;
  if (fs::equivalent(output, input, absent)) throw UsageError("--output would overwrite --input");
  if (fs::is_directory(output, absent)) throw UsageError(output.string() + " is a folder");
  const fs::path folder = fs::absolute(output).parent_path();
  if (!fs::is_other(output, absent) && access(folder.c_str(), W_OK) != 0) {
    throw UsageError(fmt::format("cannot write {}: {}", output.string(), system_message()));
  }
}

/// A GPU if there is one, else a CPU that runs kernels, else the reference.
const Target& best_target(const std::vector<Target>& targets) {
  const auto rank = [](const Target& target) {
    return std::pair(target.device.info.kind, target.device.info.language == Language::none);
  };
  return *std::min_element(targets.begin(), targets.end(),
                           [&](const Target& a, const Target& b) { return rank(a) < rank(b); });
}

}  // namespace

int apply_command(RunRequest request, const std::string& output) {
  check_output(output, request.worker.input);
  Sweep fallbacks;
  fallbacks.suite = &find_suite(request.suites.at(0));
  const PreparedRun run = prepare_run(std::move(request), Profile{{fallbacks}, {}});
  for (const auto& warning : run.warnings) fmt::print(stderr, "lockstep: warning: {}\n", warning);
  if (run.plan.cases.size() != 1) throw UsageError("apply takes one value for each axis");

  Target target = best_target(run.targets);
  target.device.is_named = true;
  for (const auto& remark : target.device.info.remarks()) {
    fmt::print(stderr, "lockstep: {}: {}\n", target.device.id, remark);
  }
  const std::string& id = run.plan.cases[0].id;
  const Admission admission = run.admit(Case::parse(id), target);
  CaseResult result;
  result.status = admission.status;
  result.reason = admission.reason;
  if (admission.kind == Admission::Kind::runs) {
    WorkerPool pool(target.device.worker_setup(run.request.worker), run.request.timeout);
    result = pool.run_one({Job::Mode::check, {}, {}, "", output}, id);
  }
  if (is_failure(result.status)) {
    result.replay = run.replay(result, false);
    fmt::print(stderr, "FAILED on {}, so {} was not written:\n{}", target.device.id, output,
               describe_failure(result));
    return some_failed;
  }
  if (result.status != Status::pass) {
    throw MissingDevice(fmt::format("{} cannot run {}: {}", target.device.id, id, result.reason));
  }
  // Not on standard output, which may be the output file.
  const std::string type = result.axis("type");
  fmt::print(stderr, "{} of {} {}items on {} passed its check; wrote {}\n", result.suite,
             result.axis("n"), type.empty() ? "" : type + " ", target.device.id, output);
  std::error_code absent;
  const bool is_piped = output == "/dev/stdout" || fs::equivalent(output, "/dev/stdout", absent);
  fmt::print(is_piped ? stderr : stdout, "{}", result.reason);
  return all_passed;
}

}  // namespace lockstep

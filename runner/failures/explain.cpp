#include "runner/failures/explain.hpp"

#include <fmt/format.h>

#include "runner/failures/shrink.hpp"
#include "runner/workers/worker_pool.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr double seconds_in_all = 60;
constexpr double seconds_each = 15;

/// Whether a smaller case, which is run untimed, could show the same thing.
bool can_shrink(const CaseResult& failure, double timeout) {
  if (failure.status == Status::timeout) return timeout <= seconds_each / 3;
  using enum Finding::Kind;
  return !contains(std::array{source_error, required, timing, tuning}, failure.findings.at(0).kind);
}

/// A failure at a shape that the user never asked about would answer another question.
bool leaves_named_values(const PreparedRun& run, const Case& candidate) {
  return std::ranges::any_of(run.given_axes(candidate.suite), [&](const AxisList& named) {
    return !contains(find_suite(candidate.suite).size_axes(), named.axis) && named.axis != "data" &&
           !contains(named.values, candidate[named.axis]);
  });
}

/// The shapes of a contract's files cannot change.
bool changes_users_shapes(const Case& candidate, const CaseResult& failure) {
  const Suite& suite = find_suite(candidate.suite);
  const Case original{failure.suite, failure.axes};
  return candidate["data"] == "file" && suite.lists_its_sizes() &&
         candidate.id_without(suite.variant_axes()) != original.id_without(suite.variant_axes());
}

/// A user's code runs on the driver as it is. This says so if that is why it fails.
void try_workarounds(const PreparedRun& run, const Target& target, CaseResult& failure) {
  const auto& workarounds = target.device.info.workarounds;
  if (workarounds.empty() || failure.axis("impl") == "lockstep") return;
  Job job{Job::Mode::check, {}};
  job.works_around_driver = true;
  WorkerPool pool(run.setup_for(target), std::min(run.request.timeout, seconds_each));
  if (pool.run_one(job, failure.id).status != Status::pass) return;
  std::string settings;
  for (const auto& [name, value] : workarounds) settings += fmt::format(" {}={}", name, value);
  std::vector<Finding> findings = failure.findings;
  findings.at(0).remedy =
      "this is the driver's fault, and a workaround cures it: the case passes with" + settings +
      " in the environment. Set that for your own program too";
  conclude(failure, std::move(findings));
}

void explain(const PreparedRun& run, const Target& target, FailureGroup& group, double seconds) {
  WorkerPool pool(run.setup_for(target), run.request.timeout);
  const Attempt attempt = [&](const Case& asked) -> std::optional<CaseResult> {
    const Suite& suite = find_suite(asked.suite);
    const Scope& scope =
        find_provider(run.providers, asked, target.device.info)->suites.at(asked.suite);
    const Case candidate = scope.laid_out(asked);
    if (leaves_named_values(run, candidate) ||
        scope.pinned(suite, candidate).axes != candidate.axes ||
        !suite.conflict(candidate).empty() || changes_users_shapes(candidate, group.smallest) ||
        run.admit(candidate, target).kind != Admission::Kind::runs) {
      return std::nullopt;
    }
    CaseResult result = pool.run_one({Job::Mode::check, {}}, candidate.id());
    run.require_unchanged_sources();
    result.replay = run.replay(result, false);
    PreparedRun::add_sizes(result);
    return result;
  };
  CaseResult& smallest = group.smallest;
  // A candidate that hangs must not take much longer than the whole budget.
  if (smallest.status != Status::timeout)
    pool.set_timeout(std::min(run.request.timeout, seconds_each));
  if (can_shrink(smallest, run.request.timeout)) smallest = shrink(smallest, attempt, seconds);
  if (smallest.has(Finding::Kind::required)) return;
  try_workarounds(run, target, smallest);

  const fs::path folder =
      fs::path(run.request.output) / "failures" /
      (smallest.suite + "-" + hash_text(smallest.device + smallest.id).substr(0, 8));
  // The files are written before each step, so a hang need not be waited out.
  if (smallest.status == Status::timeout) pool.set_timeout(std::min(run.request.timeout, 5.0));
  make_directories(folder);
  write_file(folder / "failure.txt", smallest.reason + "\n\n" + smallest.replay + "\n");
  pool.run_one({Job::Mode::check, {}, {}, folder}, smallest.id);
  group.saved = folder;
}

}  // namespace

void explain_failures(const PreparedRun& run, std::vector<FailureGroup>& groups) {
  const Stopwatch clock;
  for (FailureGroup& group : groups) {
    const double seconds_left = seconds_in_all - clock.seconds();
    if (seconds_left <= 0) return;
    for (const Target& target : run.targets) {
      if (target.device.id != group.smallest.device) continue;
      explain(run, target, group, std::min(seconds_each, seconds_left));
    }
  }
}

}  // namespace lockstep

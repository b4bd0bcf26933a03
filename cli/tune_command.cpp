#include <fmt/format.h>

#include "cli/commands.hpp"
#include "reports/terminal/text_table.hpp"
#include "runner/tuning/kernel_tuning.hpp"
#include "runner/tuning/tuner.hpp"
#include "support/interruption.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::vector<DeviceEntry> tunable_devices(const std::vector<std::string>& patterns) {
  auto devices = select_devices(patterns);
  std::erase_if(devices, [](const DeviceEntry& device) {
    return device.info.kind == DeviceKind::checker || device.info.language == Language::none;
  });
  if (devices.empty())
    throw MissingDevice(
        "no device to tune: the reference has no shapes, and a checker's times mean nothing");
  return devices;
}

/// The file is read afresh each time, so that another tuner's entries are kept.
void save(const DeviceEntry& device, const TuningProblem& problem, const CaseResult& winner) {
  const fs::path path = users_tuning_file();
  TuningTable table = TuningTable::read(path);
  const Case shape{winner.suite, winner.resolved};
  table.set(TunedDevice::of(device.info),
            {problem.name(), problem.type, problem.size->name, shape["algo"], shape.count("wg"),
             shape.has("items") ? shape.count("items") : 1});
  write_file(path, table.text());
}

std::string outcome_text(const SearchResult& result) {
  if (!result.winner) return "not tuned: " + first_line(result.obstacle);
  const CaseResult& winner = *result.winner;
  const double time = winner.time.value().median_ns;
  std::string text;
  for (const char* axis : {"algo", "wg", "items"}) {
    if (winner.axis("impl") == "lockstep" && !winner.used(axis).empty())
      text += fmt::format("{}={} ", axis, winner.used(axis));
  }
  for (const auto& [axis, value] : winner.resolved) {
    if (winner.axis("impl") != "lockstep") text += fmt::format("{}={} ", axis, value);
  }
  const std::string gain =
      result.old_ns > 0 ? fmt::format(", {:.2f}x the old choice", result.old_ns / time) : "";
  return text + fmt::format("{}{}; tried {} of {} shapes", format_duration(time), gain,
                            result.tried, result.in_grid);
}

int print_grid(const std::vector<DeviceEntry>& devices, const std::vector<TuningProblem>& problems,
               double timeout) {
  std::vector<std::string> sweeps;
  Tuner tuner(devices.front(), timeout);
  for (const TuningProblem& problem : problems) {
    const ShapeGrid grid(problem.subject, tuner.current_shape(problem.subject),
                         devices.front().info.kind);
    std::vector cases = grid.all();
    cases.insert(cases.begin(), problem.subject);
    for (const Case& subject : cases) {
      std::vector<std::string> axes;
      for (const auto& [axis, value] : subject.axes)
        axes.push_back(fmt::format(R"("{}": "{}")", axis, value));
      sweeps.push_back(
          fmt::format(R"({{"suite": "{}", "axes": {{{}}}}})", subject.suite, join(axes, ", ")));
    }
  }
  fmt::print("{{\"schema\": 1, \"least_samples\": 11, \"sweeps\": [\n{}\n]}}\n",
             join(sweeps, ",\n"));
  return all_passed;
}

void print_failures(const SearchResult& result) {
  for (const CaseResult& failure : result.failures)
    fmt::print("  FAILED, and left out: {}\n  {}\n", failure.id, first_line(failure.reason));
  std::fflush(stdout);
}

/// Nothing is saved: the user takes the options into a build of their own.
int tune_users_kernels(RunRequest request, double budget) {
  request.profile = "bench";
  const PreparedRun run = prepare_run(request);
  defer_interruptions();
  std::set<std::string> tuned;
  size_t failed = 0;
  size_t untuned = 0;
  for (const Target& target : run.targets) {
    if (target.device.info.kind == DeviceKind::checker) continue;
    Tuner tuner(target.device, request.timeout, run.setup_for(target));
    const auto problems = shapes_by_problem(run, target);
    const Stopwatch clock;
    for (size_t left = problems.size(); left > 0; --left) {
      const std::vector<Case>& shapes = problems[problems.size() - left];
      const Case& first = shapes.front();
      SearchResult result;
      result.obstacle = "the budget has ended; raise --budget";
      if (clock.seconds() < budget)
        result = tuner.choose(shapes, (budget - clock.seconds()) / static_cast<double>(left));
      fmt::print("{} {} ({}): {}\n", target.device.id,
                 first.id_without(find_suite(first.suite).variant_axes()), first["impl"],
                 outcome_text(result));
      if (result.winner) {
        const ProviderInfo& provider = *find_provider(run.providers, first, target.device.info);
        tuned.insert(provider.path);
        const std::string options = options_to_take_away(provider, Case::parse(result.winner->id));
        if (!options.empty()) fmt::print("  {}\n", options);
      }
      print_failures(result);
      failed += result.failures.size();
      untuned += result.winner ? 0 : 1;
    }
  }
  for (const std::string& warning : run.warnings) fmt::print("Note: {}\n", warning);
  if (failed > 0) return some_failed;
  for (const std::string& kernel : run.request.worker.kernels) {
    if (!tuned.contains(kernel))
      throw MissingDevice(kernel +
                          " was not tuned: it needs a real device that takes it, since a checker's "
                          "times mean nothing");
  }
  return untuned > 0 ? not_checked : all_passed;
}

}  // namespace

int tune_command(const RunRequest& request, const TuneOptions& options) {
  const double budget = options.budget;
  if (!(budget > 0)) throw UsageError("--budget takes a number of seconds above 0");
  if (!request.worker.kernels.empty()) return tune_users_kernels(request, budget);
  const auto problems = tuning_problems(request.suites, request.axes);
  const auto devices = tunable_devices(request.devices);
  // A damaged file is reported before any time is spent, and is never overwritten.
  TuningTable::read(users_tuning_file());
  if (options.prints_grid) return print_grid(devices, problems, request.timeout);
  make_directories(fs::absolute(users_tuning_file()).parent_path());

  size_t tuned = 0;
  size_t failed = 0;
  for (const DeviceEntry& device : devices) {
    Tuner tuner(device, request.timeout);
    const Stopwatch clock;
    size_t left = problems.size();
    for (; left > 0 && clock.seconds() < budget; --left) {
      const TuningProblem& problem = problems[problems.size() - left];
      // A type's first size pays for the builds that the others reuse, so it may take several
      // shares.
      constexpr size_t most_shares = 8;
      const double start = clock.seconds();
      const SearchResult result = tuner.tune(
          problem.subject, (budget - start) / static_cast<double>(std::min(left, most_shares)),
          options.is_exhaustive ? Coverage::whole_grid : Coverage::climb);
      fmt::print("{} {} {} {}: {} ({:.1f} s)\n", device.id, problem.name(), problem.type,
                 problem.size->name, outcome_text(result), clock.seconds() - start);
      print_failures(result);
      failed += result.failures.size();
      tuned += result.winner ? 1 : 0;
      if (result.winner) save(device, problem, *result.winner);
    }
    if (left > 0)
      fmt::print("{}: the budget ended with {} left; raise --budget, or name suites and types.\n",
                 device.id, count_of(left, "problem"));
  }
  if (tuned > 0)
    fmt::print("Saved {} in {}\n", count_of(tuned, "shape"), users_tuning_file().string());
  if (failed > 0) return some_failed;
  return tuned > 0 ? all_passed : not_checked;
}

}  // namespace lockstep

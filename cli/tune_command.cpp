#include <fmt/format.h>

#include "cli/commands.hpp"
#include "reports/terminal/text_table.hpp"
#include "runner/tuning/tuner.hpp"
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
    if (!winner.used(axis).empty()) text += fmt::format("{}={} ", axis, winner.used(axis));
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

}  // namespace

int tune_command(const RunRequest& request, const TuneOptions& options) {
  const double budget = options.budget;
  if (!(budget > 0)) throw UsageError("--budget takes a number of seconds above 0");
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
      for (const CaseResult& failure : result.failures)
        fmt::print("  FAILED, and left out: {}\n  {}\n", failure.id, first_line(failure.reason));
      std::fflush(stdout);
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

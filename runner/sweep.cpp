#include "runner/sweep.hpp"

#include <fmt/format.h>

#include "contracts/tolerance.hpp"
#include "reports/passes.hpp"
#include "reports/terminal/text_table.hpp"
#include "reports/timing_flags.hpp"
#include "runner/execution/executor.hpp"
#include "runner/failures/explain.hpp"
#include "runner/plan/ladder.hpp"
#include "runner/plan/schedule.hpp"
#include "runner/results/results.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// A contract's ladder goes beyond the sizes that the user vouched for. There, the reference may
/// give up, and a right kernel's rounding may outgrow the tolerance. Neither is a verdict on the
/// kernel.
void excuse_inconclusive_rung(CaseResult& rung) {
  const auto rounding = rung.metrics.find(rounding_metric);
  const bool may_be_rounding = rounding != rung.metrics.end() && rounding->second <= 1;
  if (!may_be_rounding && !rung.has(Finding::Kind::bad_reference)) return;
  const std::string why = may_be_rounding ? "the error at this size may be rounding alone; name "
                                            "the size to hold it to the tolerance: "
                                          : "";
  rung.mismatch.reset();
  conclude(rung, {Finding::of_limit(ladder_limit, why + first_line(rung.findings.at(0).message))});
}

class Sweeper {
 public:
  Sweeper(const PreparedRun& run, Results& results, size_t total,
          const std::function<void(const Progress&)>& show)
      : run_(run), results_(results), show_(show), progress_{"", 0, total} {}

  void sweep_device(size_t target, const Schedule& schedule) {
    target_ = target;
    const DeviceEntry& device = run_.targets[target].device;
    progress_.activity = device.id;
    answer_at_once(schedule.answered);
    const auto small = left_to_do(schedule.small);
    const auto large = left_to_do(schedule.large);
    const auto timed = left_to_do(schedule.timed);

    WorkerPool pool(run_.setup_for(run_.targets[target]), run_.request.timeout);
    const auto client = recording_client();
    constexpr size_t most_workers = 16;
    size_t workers = std::min<size_t>(usable_cores(), most_workers);
    if (device.info.kind == DeviceKind::gpu) {
      // Processes on one GPU slow each other, and one's hang would time the others out. So they
      // only share the compiling.
      auto builds = small;
      for (const Batch& batch : timed) {
        for (const size_t position : batch) builds.push_back({position});
      }
      // Each process takes a while to start, and a short timed run needs few kernels.
      constexpr size_t least_timed = 48;
      const bool is_worth_it = small.size() > 2 || builds.size() >= least_timed;
      if (run_.request.worker.use_cache && is_worth_it && workers > 1) prebuild(builds, workers);
      workers = 1;
    }
    pool.run({Job::Mode::check, {}}, small, workers, client);
    pool.run({Job::Mode::check, {}}, large, 1, client);
    if (!timed.empty() && !results_.has(target, results_.ceiling_position())) {
      results_.record(target, results_.ceiling_position(), measure_ceiling(pool));
    }
    time_in_passes(pool, timed,
                   device.info.kind == DeviceKind::gpu ? 1 : run_.sampling.host_passes);
    judge_impossible_times(pool);
    climb(pool, schedule.ladders);
  }

  void announce(const std::string& activity) {
    progress_.activity = activity;
    show_(progress_);
  }

 private:
  WorkerPool::Client client_for(std::function<void(size_t, CaseResult)> on_result) {
    return {[this](size_t position) { return run_.plan.cases[position].id; }, std::move(on_result),
            [this] { keep_up(); }};
  }

  WorkerPool::Client recording_client() {
    return client_for(
        [this](size_t position, const CaseResult& result) { record(position, result); });
  }

  /// Other work on a host comes in bursts. One that covers a case in one pass misses it in the
  /// next.
  void time_in_passes(WorkerPool& pool, std::deque<Batch> batches, u64 passes) {
    Sampling sampling = run_.sampling;
    sampling.least_samples = ceil_div(sampling.least_samples, passes);
    sampling.seconds /= static_cast<double>(passes);
    std::map<size_t, Timing> so_far;
    for (u64 left = passes; left > 0; --left) {
      const auto gather = [&](size_t position, CaseResult result) {
        if (const auto earlier = so_far.extract(position); earlier && result.time) {
          add_pass(earlier.mapped(), *result.time);
          result.time = earlier.mapped();
        }
        if (left > 1 && result.time) {
          so_far[position] = *result.time;
        } else if (is_impossible(result)) {
          too_fast_.emplace_back(position, std::move(result));
        } else {
          record(position, result);
        }
      };
      pool.run({Job::Mode::time, {}, sampling}, batches, 1, client_for(gather));
      for (Batch& batch : batches)
        std::erase_if(batch, [&](size_t at) { return !so_far.contains(at); });
      std::erase_if(batches, [](const Batch& batch) { return batch.empty(); });
    }
  }

  CaseResult measure_ceiling(WorkerPool& pool) const {
    return pool.run_one({Job::Mode::ceiling, {}, run_.sampling}, "copy");
  }

  [[nodiscard]] bool is_impossible(const CaseResult& result) const {
    const double copy = results_.ceiling(target_);
    const bool is_gpu = run_.targets[target_].device.info.kind == DeviceKind::gpu;
    // A contract's kernel need not read all of its inputs, so there the time is only flagged.
    return result.time && copy > 0 && !find_suite(result.suite).lists_its_sizes() &&
           is_beyond_copy(result.time->bytes_per_second / copy, is_gpu);
  }

  /// Other work may have slowed the copy, so that is measured again before any case is blamed.
  void judge_impossible_times(WorkerPool& pool) {
    if (too_fast_.empty()) return;
    CaseResult again = measure_ceiling(pool);
    if (again.metrics["bytes_per_second"] > results_.ceiling(target_)) {
      results_.record(target_, results_.ceiling_position(), again);
    }
    for (auto& [position, result] : std::exchange(too_fast_, {})) {
      if (is_impossible(result)) {
        const Timing time = std::exchange(result.time, std::nullopt).value();
        conclude(
            result,
            {{Finding::Kind::timing,
              fmt::format(
                  "{} is impossible: it would move the bytes {:.1f} times as fast as a copy does",
                  format_duration(time.median_ns),
                  time.bytes_per_second / results_.ceiling(target_))}});
      }
      record(position, result);
    }
  }

  void climb(WorkerPool& pool, const std::map<u32, Batch>& ladders) {
    const DeviceEntry& device = run_.targets[target_].device;
    std::map<std::string, ClimbingBudget> budgets;
    for (const auto& entry : ladders) {
      const Case first = Case::parse(run_.plan.cases[entry.second.front()].id);
      const LadderTime& time = run_.plan.ladder_times.at(entry.first - 1);
      ClimbingBudget& budget = budgets
                                   .try_emplace(first.suite + "/" + first["impl"] + "/" + time.name,
                                                device.info.kind, run_.request.timeout, time.share)
                                   .first->second;
      budget.start_row();
      std::string stop;
      for (const size_t position : entry.second) {
        const Case rung = Case::parse(run_.plan.cases[position].id);
        const u64 weight = find_suite(rung.suite).weight(rung);
        if (stop.empty() && !budget.allows(weight))
          stop = fmt::format("this size would not fit in the ladder's {:.3g} s; name it to run it",
                             budget.total());
        if (!is_resumed(position)) {
          if (stop.empty()) {
            pool.run({Job::Mode::check, {}}, {{position}}, 1,
                     client_for([this](size_t at, CaseResult result) {
                       excuse_inconclusive_rung(result);
                       record(at, result);
                     }));
          } else {
            answer(position, {Admission::Kind::is_answered, ladder_limit, stop});
          }
        }
        const CaseResult result = results_.result(target_, position);
        if (stop.empty() && result.status != Status::pass) stop = "a smaller size did not pass";
        budget.spend(weight, result.seconds);
      }
    }
  }

  void answer(size_t position, const Admission& admission) {
    CaseResult result =
        blank_result(Case::parse(run_.plan.cases[position].id), run_.targets[target_].device.id);
    admission.answer(result);
    record(position, result);
  }

  void prebuild(const std::deque<Batch>& batches, size_t workers) {
    WorkerPool pool(run_.setup_for(run_.targets[target_]), run_.request.timeout);
    try {
      pool.run({Job::Mode::build, {}}, batches, workers,
               client_for([](size_t, const CaseResult&) {}));
    } catch (const MissingDevice&) {
      // The GPU admits fewer processes than that, so the one that runs the cases compiles them.
      return;
    }
  }

  void record(size_t position, const CaseResult& result) {
    ++progress_.done;
    progress_.failed += is_failure(result.status) ? 1 : 0;
    results_.record(target_, position, result);
    if (result.has(Finding::Kind::bad_reference)) throw UsageError(result.findings.front().message);
  }

  /// Whether an earlier run did it. Such a case leaves the total, so the time left stays true.
  bool is_resumed(size_t position) {
    if (!results_.has(target_, position)) return false;
    --progress_.total;
    return true;
  }

  void answer_at_once(const std::vector<size_t>& positions) {
    for (const size_t position : positions) {
      if (is_resumed(position)) continue;
      answer(position, run_.admit(run_.plan.cases[position], run_.targets[target_]));
    }
  }

  std::deque<Batch> left_to_do(std::deque<Batch> batches) {
    for (Batch& batch : batches) std::erase_if(batch, [&](size_t at) { return is_resumed(at); });
    std::erase_if(batches, [](const Batch& batch) { return batch.empty(); });
    return batches;
  }

  /// Shows progress, and renews the partial report while that takes a small share of the time.
  void keep_up() {
    show_(progress_);
    if (since_report_.seconds() < report_period_ || progress_.done == reported_) return;
    since_report_.restart();
    results_.write({}, false);
    report_period_ = std::max(report_period_, 40 * since_report_.seconds());
    reported_ = progress_.done;
  }

  const PreparedRun& run_;
  Results& results_;
  const std::function<void(const Progress&)>& show_;
  Progress progress_;
  size_t target_ = 0;
  std::vector<std::pair<size_t, CaseResult>> too_fast_;
  Stopwatch since_report_;
  double report_period_ = 1;
  size_t reported_ = 0;
};

}  // namespace

Outcome run_sweep(const PreparedRun& run, const std::function<void(const Progress&)>& show) {
  // Scheduling refuses sizes beyond memory, so it comes before anything is written or allocated.
  std::vector<Schedule> schedules;
  size_t total = 0;
  for (const Target& target : run.targets) {
    total += schedules.emplace_back(make_schedule(run, target)).cases;
  }
  Results results(run);
  results.write({}, false);

  Outcome outcome;
  Sweeper sweeper(run, results, total, show);
  std::optional<std::vector<FailureGroup>> failures;
  try {
    for (size_t target = 0; target < schedules.size(); ++target) {
      sweeper.sweep_device(target, schedules[target]);
    }
    failures = results.failures();
    if (!failures->empty()) sweeper.announce("shrinking");
    explain_failures(run, *failures);
  } catch (const Error&) {
    outcome.stopped_by = std::current_exception();
  }
  const bool is_complete = failures.has_value();
  std::tie(outcome.summary, outcome.head) =
      results.write(is_complete ? *failures : results.failures(), is_complete);
  if (is_complete && run.draft) results.draft_expectations(*run.draft);
  return outcome;
}

}  // namespace lockstep

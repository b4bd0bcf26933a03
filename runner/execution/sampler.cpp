#include "runner/execution/sampler.hpp"

#include <benchmark/benchmark.h>

#include "reports/statistics.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"

namespace lockstep {
namespace {

constexpr int batch_samples = 2;
constexpr size_t most_samples = 1000;

class SilentReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

class Round {
 public:
  /// Google Benchmark runs `samples` of each, one iteration a sample, with our times.
  bool run(const std::vector<Sampled*>& order, int samples, bool is_last) {
    for (Sampled* work : order) {
      const auto body = [=, this](benchmark::State& state) {
        // Leaving this loop early, even by an exception, aborts the process.
        while (state.KeepRunning()) state.SetIterationTime(take(*work, is_last) * 1e-9);
      };
      benchmark::RegisterBenchmark("sample", body)
          ->UseManualTime()
          ->Iterations(1)
          ->Repetitions(samples);
    }
    SilentReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
    return !is_device_lost_;
  }

 private:
  double take(Sampled& work, bool is_last) {
    if (work.error || is_device_lost_) return 0;
    try {
      work.samples.push_back(work.take(is_last));
      if (is_last) work.after_last();
      return work.samples.back().device_ns;
    } catch (const std::exception& error) {
      work.error = std::current_exception();
      is_device_lost_ = dynamic_cast<const DeviceError*>(&error) != nullptr;
      return 0;
    }
  }

  bool is_device_lost_ = false;
};

}  // namespace

std::vector<double> Sampled::device_times() const {
  std::vector<double> times;
  times.reserve(samples.size());
  for (const Sample& sample : samples) times.push_back(sample.device_ns);
  return times;
}

void sample_interleaved(std::span<Sampled> work, const Sampling& sampling, u64 seed) {
  std::vector<Sampled*> order;
  for (Sampled& one : work) order.push_back(&one);
  Random random(seed);
  Round round;
  const Stopwatch clock;
  const auto needs_more = [&](const Sampled& one) {
    const size_t count = one.samples.size() + 1;
    if (one.error || count >= most_samples) return false;
    if (count < sampling.least_samples) return true;
    return clock.seconds() < sampling.seconds * static_cast<double>(work.size()) &&
           relative_error_of_median(one.device_times()) > sampling.target_error;
  };
  do {
    random.shuffle(order);
    if (!round.run(order, batch_samples, false)) return;
  } while (std::any_of(work.begin(), work.end(), needs_more));
  round.run(order, 1, true);
}

}  // namespace lockstep

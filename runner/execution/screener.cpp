#include "runner/execution/screener.hpp"

#include <limits>

#include "reports/statistics.hpp"

namespace lockstep {

void Screener::forget() {
  problem_.clear();
  buffers_.reset();
}

Timing Screener::time(const Case& subject, const Implementation& implementation,
                      const DataSource& source) {
  const Suite& suite = find_suite(subject.suite);
  const std::string problem = subject.id_without(suite.variant_axes());
  if (problem != problem_ || !buffers_) {
    forget();
    const auto trial =
        trials_.get(problem, suite.trials(subject, implementation.layout, source).front(),
                    suite.traffic(subject).bytes);
    buffers_.emplace(device_, suite.buffers(subject));
    buffers_->poison_contents(0, trial->inputs);
    buffers_->write_inputs(trial->inputs);
    values_ = trial->values;
    problem_ = problem;
    best_ns_ = std::numeric_limits<double>::infinity();
  }
  const GuardedBuffers scratch(device_, implementation.scratch);
  Bindings bindings{{}, values_};
  buffers_->bind(bindings);
  scratch.bind(bindings);
  const auto enqueue = [&] { implementation.enqueue(bindings); };
  enqueue();
  device_.finish();

  constexpr double hopeless = 1.3;
  constexpr double short_ns = 100e3;
  std::vector<double> samples;
  do {
    samples.push_back(
        timer_
            .cold_sample(
                bindings, [] {}, [&] { return device_.time(enqueue, implementation.work); })
            .device_ns);
  } while (samples.size() < (best_ns_ < short_ns ? 9 : 3) && median(samples) < hopeless * best_ns_);
  best_ns_ = std::min(best_ns_, median(samples));
  return {median(samples), samples};
}

}  // namespace lockstep

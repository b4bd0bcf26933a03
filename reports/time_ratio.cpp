#include "reports/time_ratio.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

#include "reports/statistics.hpp"

namespace lockstep {
namespace {

/// What is assumed about the drift between runs, as shares of the time.
struct DriftPrior {
  double least;
  double usual;      ///< where there are too few cases to measure it
  double most;       ///< or many real changes would pass for drift, and hide each other
  double jitter_ns;  ///< of launches, which matters to short kernels
};

constexpr DriftPrior on_gpu{0.004, 0.01, 0.02, 100};
constexpr DriftPrior on_cpu{0.02, 0.04, 0.10, 0};
constexpr size_t least_cases_for_drift = 8;

double square(double value) { return value * value; }

/// Samples that follow each other are alike on a busy machine, so the error is also taken from the
/// medians of consecutive blocks.
double error_of(const Timing& time) {
  constexpr size_t blocks = 4;
  const std::vector<double>& samples = time.samples_ns;
  if (samples.size() < 2) return 0;
  double scatter = 0;
  for (size_t block = 0; block < blocks && samples.size() >= 3 * blocks; ++block) {
    const auto edge = [&](size_t at) {
      return samples.begin() + static_cast<std::ptrdiff_t>(samples.size() * at / blocks);
    };
    scatter += square(median({edge(block), edge(block + 1)}) / time.median_ns - 1);
  }
  const double error =
      std::max(relative_error_of_median(samples), std::sqrt(scatter / (blocks * (blocks - 1))));
  return std::isfinite(error) ? error : 1;
}

}  // namespace

RatioEstimator::RatioEstimator(const DeviceRecord& device, std::vector<double> log_ratios,
                               size_t comparisons)
    : drift_degrees_(std::max(30.0, static_cast<double>(log_ratios.size()))),
      tail_(false_alarm_rate / static_cast<double>(std::max<size_t>(comparisons, 1))) {
  const DriftPrior& prior = device.is_gpu() ? on_gpu : on_cpu;
  jitter_ns_ = prior.jitter_ns;
  drift_ = log_ratios.size() < least_cases_for_drift
               ? prior.usual
               : std::clamp(robust_deviation(std::move(log_ratios)), prior.least, prior.most);
}

double RatioEstimator::quantile(double degrees_of_freedom) {
  const int degrees = static_cast<int>(std::clamp(degrees_of_freedom, 4.0, 500.0));
  const auto [entry, is_new] = quantiles_.try_emplace(degrees);
  if (is_new)
    entry->second = boost::math::quantile(complement(boost::math::students_t(degrees), tail_));
  return entry->second;
}

TimeRatio RatioEstimator::estimate(const Timing& before, const Timing& after) {
  // Student's t with Welch's degrees of freedom, and Bonferroni's correction in `tail_`.
  double variance = square(drift_) + square(jitter_ns_ / before.median_ns);
  double spread = square(variance) / drift_degrees_;
  for (const Timing* time : {&before, &after}) {
    const double own = square(error_of(*time));
    variance += own;
    spread += square(own) / std::max(1.0, static_cast<double>(time->samples_ns.size()) - 1);
  }
  const double margin = quantile(square(variance) / spread) * std::sqrt(variance);
  // A change of the device's clock may explain all of its own share, or none of it.
  const bool has_clocks = before.clock_probe_ns > 0 && after.clock_probe_ns > 0;
  const double clocks = has_clocks ? after.clock_probe_ns / before.clock_probe_ns : 1;
  const double ratio = after.median_ns / before.median_ns;
  return {ratio, ratio * std::exp(-margin) / std::max(clocks, 1.0),
          ratio * std::exp(margin) / std::min(clocks, 1.0)};
}

}  // namespace lockstep

#include "reports/compare/time_ratio.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reports/statistics.hpp"

namespace lockstep {
namespace {

/// What is assumed about the drift between runs, as shares of the time.
struct DriftPrior {
  double least;
  double usual;      ///< where there are too few cases to measure it
  double most;       ///< or many real changes would pass for drift, and hide each other
  double jitter_ns;  ///< of launches, whatever their length
};

constexpr DriftPrior on_gpu{0.004, 0.01, 0.02, 200};
constexpr DriftPrior on_cpu{0.02, 0.04, 0.10, 0};
constexpr size_t least_cases_for_drift = 8;
constexpr size_t least_passes = 3;
constexpr double plain_tail = 0.05;
/// The most that a slower clock excuses. A run that was slowed further must be made again.
constexpr double widest_clock_ratio = 1.5;
/// Samples that scatter less than this show a machine that little else was using.
constexpr double quiet_noise = 0.02;

double square(double value) { return value * value; }

struct Level {
  double ns;
  double error;  ///< its standard error, as a share of it
};

/// Samples that follow each other are alike on a busy machine, so the error is also taken from the
/// medians of consecutive blocks.
double error_of_samples(const Timing& time) {
  constexpr size_t blocks = 4;
  const std::vector<double>& samples = time.samples_ns;
  if (time.summarised_samples > 1) {
    return time.noise *
           std::sqrt(std::numbers::pi / 2 / static_cast<double>(time.summarised_samples));
  }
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

bool has_passes(const TimePair& pair) {
  return std::min(pair.before->pass_medians_ns.size(), pair.after->pass_medians_ns.size()) >=
         least_passes;
}

/// Other work on a host only adds time, so the best pass is the truest, as far as the next agrees.
double truest_ns(const Timing& time, bool by_passes) {
  return by_passes ? std::ranges::min(time.pass_medians_ns) : time.median_ns;
}

Level level_of(const Timing& time, bool by_passes) {
  const double ns = truest_ns(time, by_passes);
  if (!by_passes) return {ns, error_of_samples(time)};
  std::vector<double> passes = time.pass_medians_ns;
  std::ranges::sort(passes);
  return {ns, std::log(passes[1] / ns)};
}

bool is_quiet(std::span<const TimePair> pairs) {
  std::vector<double> noises;
  for (const TimePair& pair : pairs)
    noises.push_back(std::max(pair.before->noise, pair.after->noise));
  return median(noises) < quiet_noise;
}

}  // namespace

RatioEstimator::RatioEstimator(const DeviceRecord& device, std::span<const TimePair> pairs,
                               size_t comparisons)
    : tail_(false_alarm_rate / static_cast<double>(std::max<size_t>(comparisons, 1))) {
  const DriftPrior& prior = device.is_gpu() ? on_gpu : on_cpu;
  std::vector<double> changes;
  for (const TimePair& pair : pairs) {
    const double before = truest_ns(*pair.before, has_passes(pair));
    const double change = std::log(truest_ns(*pair.after, has_passes(pair))) - std::log(before);
    // What the jitter explains is not drift as well.
    changes.push_back(
        std::copysign(std::max(0.0, std::fabs(change) - prior.jitter_ns / before), change));
  }
  // A quiet machine does not drift this far, so these cases really got faster. Taken for drift,
  // they would hide one that got slower.
  if (!changes.empty() && (device.is_gpu() || is_quiet(pairs))) {
    const double widest = 3 * (device.is_gpu() ? prior.most : prior.usual);
    std::erase_if(changes, [&](double change) { return change < -widest; });
  }
  const bool is_measured = changes.size() >= least_cases_for_drift;
  jitter_ns_ = prior.jitter_ns;
  drift_ =
      is_measured ? std::clamp(robust_deviation(changes), prior.least, prior.most) : prior.usual;
  drift_degrees_ = std::max(30.0, static_cast<double>(pairs.size()));
  is_shared_host_ = !device.is_gpu() && is_measured && drift_ > prior.least;
}

double RatioEstimator::quantile(double degrees_of_freedom, double tail) {
  const int degrees = static_cast<int>(std::clamp(degrees_of_freedom, 3.0, 500.0));
  const auto [entry, is_new] = quantiles_.try_emplace({degrees, tail});
  if (is_new)
    entry->second = boost::math::quantile(complement(boost::math::students_t(degrees), tail));
  return entry->second;
}

TimeRatio RatioEstimator::estimate(const TimePair& pair) {
  const Level before = level_of(*pair.before, has_passes(pair));
  const Level after = level_of(*pair.after, has_passes(pair));
  const bool has_clocks = pair.before->clock_probe_ns > 0 && pair.after->clock_probe_ns > 0;
  // On a shared host, a burst of other work can cover all of a short pass, so the tails are heavy.
  const bool may_hide_bursts = is_shared_host_ && has_clocks && !has_passes(pair);

  // Student's t with Welch's degrees of freedom, and Bonferroni's correction in `tail_`.
  const double between_runs = square(drift_) + square(jitter_ns_ / before.ns);
  const auto spread_of = [](const Level& level, const Timing& time) {
    return square(square(level.error)) /
           std::max(1.0, static_cast<double>(
                             std::max<size_t>(time.samples_ns.size(), time.summarised_samples)) -
                             1);
  };
  const double variance = between_runs + square(before.error) + square(after.error);
  const double spread = square(between_runs) / drift_degrees_ + spread_of(before, *pair.before) +
                        spread_of(after, *pair.after);
  const double degrees = may_hide_bursts ? 3 : square(variance) / spread;
  const double margin = quantile(degrees, tail_) * std::sqrt(variance);
  // A change of the device's clock may explain all of its own share, or none of it.
  const double clocks = has_clocks ? pair.after->clock_probe_ns / pair.before->clock_probe_ns : 1;
  const double ratio = after.ns / before.ns;
  return {before.ns,
          after.ns,
          ratio,
          ratio * std::exp(-margin) / std::clamp(clocks, 1.0, widest_clock_ratio),
          ratio * std::exp(margin) / std::clamp(clocks, 1 / widest_clock_ratio, 1.0),
          std::exp(quantile(degrees, plain_tail) * std::sqrt(variance))};
}

}  // namespace lockstep

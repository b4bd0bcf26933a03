// How much a case's time changed between two runs, and how sure that is.
#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// New time over old, with its confidence interval.
struct TimeRatio {
  double value = 1;
  double low = 1;
  double high = 1;
};

/// Judges pairs of timed cases from one device. Samples within a run do not show how far whole runs
/// drift apart, so that is estimated from how the device's ratios scatter about their own median.
class RatioEstimator {
 public:
  /// The chance that any interval of a comparison lies wholly above its true ratio.
  static constexpr double false_alarm_rate = 0.01;

  /// `log_ratios` are of the device's cases. `comparisons` counts those of every device.
  RatioEstimator(const DeviceRecord& device, std::vector<double> log_ratios, size_t comparisons);

  TimeRatio estimate(const Timing& before, const Timing& after);
  /// Its standard deviation, as a share of the time.
  [[nodiscard]] double drift() const { return drift_; }

 private:
  double quantile(double degrees_of_freedom);

  double drift_;
  double drift_degrees_;
  double jitter_ns_;
  double tail_;
  std::map<int, double> quantiles_;
};

}  // namespace lockstep

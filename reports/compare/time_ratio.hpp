// How much a case's time changed between two runs, and how sure that is.
#pragma once

#include <span>

#include "reports/report.hpp"

namespace lockstep {

struct TimePair {
  const Timing* before;
  const Timing* after;
};

struct TimeRatio {
  double old_ns = 0;
  double new_ns = 0;
  double value = 1;  ///< new over old
  double low = 1;    ///< of its confidence interval, corrected for the number of cases
  double high = 1;
  double plain_factor = 1;  ///< `value` is within this factor on each side, at 95% for one case
};

/// Judges pairs of timed cases from one device. Samples within a run do not show how far whole runs
/// drift apart, so that is estimated from how the device's ratios scatter about their own median.
class RatioEstimator {
 public:
  /// The chance that any interval of a comparison lies wholly above its true ratio.
  static constexpr double false_alarm_rate = 0.01;

  /// `pairs` are the device's. `comparisons` counts those of every device.
  RatioEstimator(const DeviceRecord& device, std::span<const TimePair> pairs, size_t comparisons);

  TimeRatio estimate(const TimePair& pair);

 private:
  double quantile(double degrees_of_freedom, double tail);

  double drift_;  ///< its standard deviation, as a share of the time
  double drift_degrees_;
  double jitter_ns_;
  bool is_shared_host_;
  double tail_;
  std::map<std::pair<int, double>, double> quantiles_;
};

}  // namespace lockstep

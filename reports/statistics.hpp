#pragma once

#include <span>
#include <vector>

namespace lockstep {

double median(std::vector<double> values);
/// The standard deviation of normal values, but taken from their median deviation, so that outliers
/// do not move it.
double robust_deviation(std::vector<double> values);
/// That, as a share of the median.
double relative_noise(const std::vector<double>& samples);
/// The median's standard error, as a share of it.
double relative_error_of_median(const std::vector<double>& samples);
/// Whether that is above 2%.
inline bool is_noisy(const std::vector<double>& samples) {
  return relative_error_of_median(samples) > 0.02;
}
double geometric_mean(std::span<const double> values);

}  // namespace lockstep

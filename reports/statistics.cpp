#include "reports/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lockstep {

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

double robust_deviation(std::vector<double> values) {
  constexpr double deviations_per_median_deviation = 1.4826;
  const double middle = median(values);
  for (double& value : values) value = std::fabs(value - middle);
  return deviations_per_median_deviation * median(std::move(values));
}

double relative_noise(const std::vector<double>& samples) {
  return robust_deviation(samples) / median(samples);
}

double relative_error_of_median(const std::vector<double>& samples) {
  return relative_noise(samples) *
         std::sqrt(std::numbers::pi / 2 / static_cast<double>(samples.size()));
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace lockstep

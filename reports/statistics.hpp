#pragma once

#include <span>
#include <vector>

namespace lockstep {

double median(std::vector<double> values);
/// The spread of the samples as a share of their median. It is the standard deviation for normal
/// samples, but taken from the median deviation, so that one outlier does not move it.
double relative_noise(const std::vector<double>& samples);
/// The median's standard error, as a share of it.
double relative_error_of_median(const std::vector<double>& samples);
double geometric_mean(std::span<const double> values);

}  // namespace lockstep

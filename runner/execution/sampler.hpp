#pragma once

#include <exception>
#include <functional>
#include <span>

#include "suites/profile.hpp"

namespace lockstep {

/// One of several pieces of work that are timed against each other.
struct Sampled {
  std::function<Sample(bool is_last)> take;
  std::function<void()> after_last = [] {};  ///< runs before any other work does
  std::vector<Sample> samples = {};
  std::exception_ptr error = {};  ///< what ended its sampling, if anything

  [[nodiscard]] std::vector<double> device_times() const;
};

/// Samples in short batches, in seeded order, so that drift falls on all alike. Stops when every
/// median is steady or the time is up. A DeviceError stops everything, and is left in `error`.
void sample_interleaved(std::span<Sampled> work, const Sampling& sampling, u64 seed);

}  // namespace lockstep

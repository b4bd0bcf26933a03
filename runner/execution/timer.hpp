#pragma once

#include "primitives/common/clock_probe.hpp"
#include "primitives/common/memory_traffic.hpp"
#include "reports/report.hpp"
#include "runner/execution/sampler.hpp"

namespace lockstep {

/// Takes samples on a cold cache, and refuses those that cannot be true.
class Timer {
 public:
  explicit Timer(Device& device) : device_(device) {}

  /// Calls `reset`, empties the caches of `bindings`, and calls `sample`.
  Sample cold_sample(const Bindings& bindings, const std::function<void()>& reset,
                     const std::function<Sample()>& sample);
  /// Throws a Finding if the host's clock contradicts the device's.
  [[nodiscard]] Timing summarise(const Sampled& work, Traffic traffic, TimedWork kind) const;
  /// Probes the clock, for the summaries that follow.
  void probe_clock();
  /// What a plain copy kernel reads and writes in a second.
  double copy_ceiling(const Sampling& sampling);

 private:
  MemoryTraffic& traffic();
  void flush(const Bindings& bindings);

  Device& device_;
  std::optional<MemoryTraffic> traffic_;
  Allocation flushed_;
  std::optional<ClockProbe> probe_;
  std::vector<double> flush_times_;  ///< the latest, on a CPU that runs kernels
  double probe_ns_ = 0;
  double best_probe_ns_ = 0;
};

}  // namespace lockstep

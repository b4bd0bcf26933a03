#pragma once

#include "runner/execution/case_run.hpp"
#include "runner/execution/timer.hpp"

namespace lockstep {

/// Times shapes of one problem for the tuner, without checking them. Its times only rank shapes,
/// and reach no report.
class Screener {
 public:
  Screener(Device& device, Timer& timer, TrialCache& trials)
      : device_(device), timer_(timer), trials_(trials) {}

  /// A shape that is well behind the best so far gets one sample.
  Timing time(const Case& subject, const Implementation& implementation, const DataSource& source);
  /// Frees the problem's buffers.
  void forget();

 private:
  Device& device_;
  Timer& timer_;
  TrialCache& trials_;
  std::string problem_;
  std::optional<GuardedBuffers> buffers_;
  Values values_;
  double best_ns_ = 0;
};

}  // namespace lockstep

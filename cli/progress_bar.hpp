#pragma once

#include "runner/sweep.hpp"
#include "support/stopwatch.hpp"

namespace lockstep {

/// Progress on standard error. A terminal gets one line, which is wiped with this object. A pipe or
/// a log gets a new line every `log_period` seconds.
class ProgressBar {
 public:
  explicit ProgressBar(double log_period = 30);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  void show(const Progress& progress);
  /// Makes room for other text on a terminal.
  void wipe();
  [[nodiscard]] bool is_on_terminal() const { return is_terminal_; }

 private:
  [[nodiscard]] std::string describe(const Progress& progress) const;

  bool is_terminal_;
  double log_period_;
  std::string activity_;
  bool is_drawn_ = false;
  size_t done_before_activity_ = 0;
  Stopwatch since_activity_;
  Stopwatch since_drawn_;
};

}  // namespace lockstep

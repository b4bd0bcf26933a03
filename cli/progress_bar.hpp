#pragma once

#include "core/stopwatch.hpp"
#include "runner/sweep.hpp"

namespace lockstep {

/// One line on standard error, if that is a terminal. It is wiped with this object.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const Progress& progress);

 private:
  bool is_terminal_;
  std::string activity_;
  size_t done_before_activity_ = 0;
  Stopwatch since_activity_;
  Stopwatch since_drawn_;
};

}  // namespace lockstep

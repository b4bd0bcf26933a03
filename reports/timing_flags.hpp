// When a time is to be doubted. A GPU is held to tighter limits than a host, which is often shared.
#pragma once

#include "reports/report.hpp"
#include "reports/statistics.hpp"

namespace lockstep {

/// `best_probe_ns` is the device's fastest clock probe so far.
inline void flag_samples(Timing& time, double best_probe_ns, bool is_gpu) {
  if (is_noisy(time.samples_ns)) time.flags.emplace_back(timing_flag::noisy);
  if (time.clock_probe_ns > best_probe_ns * (is_gpu ? 1.05 : 1.25))
    time.flags.emplace_back(timing_flag::throttled);
}

/// On a cold cache nothing moves its bytes much faster than a copy does. Work that only reads gains
/// a little on a GPU, and more on a host.
inline bool is_beyond_copy(double copy_fraction, bool is_gpu) {
  return copy_fraction > (is_gpu ? 1.5 : 4);
}

inline void set_against_ceiling(Timing& time, double copy_bytes_per_second, bool is_gpu) {
  time.copy_fraction = time.bytes_per_second / copy_bytes_per_second;
  if (is_beyond_copy(time.copy_fraction, is_gpu)) time.flags.emplace_back(timing_flag::impossible);
}

}  // namespace lockstep

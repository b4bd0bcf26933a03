#include "reports/passes.hpp"

#include "reports/statistics.hpp"
#include "support/text.hpp"

namespace lockstep {

void add_pass(Timing& time, const Timing& later) {
  if (time.pass_medians_ns.empty()) time.pass_medians_ns = {time.median_ns};
  time.pass_medians_ns.push_back(later.median_ns);
  time.samples_ns.insert(time.samples_ns.end(), later.samples_ns.begin(), later.samples_ns.end());
  const double speed_up = time.median_ns / median(time.samples_ns);
  time.median_ns = median(time.samples_ns);
  time.noise = relative_noise(time.samples_ns);
  time.items_per_second *= speed_up;
  time.bytes_per_second *= speed_up;
  time.clock_probe_ns = std::min(time.clock_probe_ns, later.clock_probe_ns);
  std::erase_if(time.flags, [&](const std::string& flag) { return !contains(later.flags, flag); });
  if (is_noisy(time.samples_ns) && !contains(time.flags, timing_flag::noisy))
    time.flags.emplace_back(timing_flag::noisy);
}

}  // namespace lockstep

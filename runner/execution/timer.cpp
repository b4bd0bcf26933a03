#include "runner/execution/timer.hpp"

#include <fmt/format.h>

#include "core/finding.hpp"
#include "reports/statistics.hpp"
#include "reports/terminal/text_table.hpp"
#include "reports/timing_flags.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {

MemoryTraffic& Timer::traffic() {
  if (!traffic_) traffic_.emplace(device_);
  return *traffic_;
}

void Timer::flush(const Bindings& bindings) {
  std::vector<Buffer> buffers;
  for (const auto& entry : bindings.buffers) buffers.push_back(entry.second);
  if (device_.evict(buffers)) return;
  // Drivers understate their last-level cache, so this is a fixed size above any of them.
  if (!flushed_.handle) {
    flushed_ = device_.allocate(device_.info().vendor == "amd" ? 512 << 20 : 256 << 20);
    device_.fill(flushed_.buffer(), 0);
  }
  const Stopwatch clock;
  traffic().enqueue_touch(flushed_.buffer());
  if (device_.info().kind != DeviceKind::cpu || device_.info().language == Language::none) return;
  device_.finish();
  constexpr size_t most_kept = 5;
  if (flush_times_.size() == most_kept) flush_times_.erase(flush_times_.begin());
  flush_times_.push_back(clock.nanoseconds());
}

Sample Timer::cold_sample(const Bindings& bindings, const std::function<void()>& reset,
                          const std::function<Sample()>& sample) {
  constexpr int most_attempts = 16;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    reset();
    flush(bindings);
    if (const Sample taken = sample(); !taken.is_spoilt) return taken;
  }
  throw FindingError(Finding::Kind::timing,
                     "the work waited on its queue, and did not declare that");
}

Timing Timer::summarise(const Sampled& work, Traffic traffic, TimedWork kind) const {
  std::vector<double> times = work.device_times();
  const double middle = median(times);
  std::vector<double> excesses;
  for (const Sample& sample : work.samples) excesses.push_back(sample.host_ns - sample.device_ns);
  const double least_excess = *std::min_element(excesses.begin(), excesses.end());

  // The host's span holds the device's, give or take the clocks' rates. And the host cannot always
  // wait much longer, unless part of the work ran where the events did not see it.
  constexpr double slack_ns = 200e3;
  const bool is_impossible = middle <= 0 || median(excesses) < -0.05 * middle - slack_ns / 10;
  const bool hides_work = kind.is_foreign && device_.info().kind == DeviceKind::gpu &&
                          least_excess > 0.25 * middle + slack_ns;
  if (is_impossible || hides_work) {
    throw FindingError(
        Finding::Kind::timing,
        fmt::format("the device's clock says {}, and the host's {}", format_duration(middle),
                    format_duration(middle + median(excesses))));
  }
  const double per_second = 1e9 / middle;
  Timing time{middle, times, relative_noise(times), static_cast<double>(traffic.items) * per_second,
              static_cast<double>(traffic.bytes) * per_second};
  time.clock_probe_ns = probe_ns_;
  flag_samples(time, best_probe_ns_, device_.info().kind == DeviceKind::gpu);
  return time;
}

void Timer::probe_clock() {
  // A host is slowed by other work, which a short probe slips past and a flush on every core meets.
  if (flush_times_.empty() && !probe_) probe_.emplace(device_);
  probe_ns_ = probe_ ? probe_->nanoseconds() : median(flush_times_);
  if (best_probe_ns_ == 0 || probe_ns_ < best_probe_ns_) best_probe_ns_ = probe_ns_;
}

double Timer::copy_ceiling(const Sampling& sampling) {
  const DeviceInfo& info = device_.info();
  const u64 wanted = info.kind == DeviceKind::gpu ? 1 << 30 : 64 << 20;
  const u64 bytes =
      std::bit_floor(std::min({wanted, info.memory_bytes / 4, info.max_buffer_bytes}));
  const Allocation from = device_.allocate(bytes);
  const Allocation to = device_.allocate(bytes);
  const Bindings bindings{{{"in", from.buffer()}, {"out", to.buffer()}}, {}};
  constexpr char pattern = 0x5a;
  device_.fill(from.buffer(), pattern);
  device_.fill(to.buffer(), 0);

  const auto copy = [&] { traffic().enqueue_copy(from.buffer(), to.buffer()); };
  Sampled work{[&](bool /*is_last*/) {
    return cold_sample(
        bindings, [] {}, [&] { return device_.time(copy, {}); });
  }};
  copy();
  sample_interleaved({&work, 1}, sampling, 0);
  if (work.error) std::rethrow_exception(work.error);
  probe_clock();

  const HostArray copied(ElementType::u8, MemoryTraffic::granule);
  for (u64 at = 0; at < bytes; at += copied.size()) {
    device_.read(to.buffer().slice(at, copied.size()), copied.bytes());
    if (as_text(copied.bytes()).find_first_not_of(pattern) != std::string_view::npos) {
      throw FindingError(Finding::Kind::mismatch, "the copy kernel did not copy");
    }
  }
  return summarise(work, {bytes, 2 * bytes}, {}).bytes_per_second;
}

}  // namespace lockstep

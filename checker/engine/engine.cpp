#include "checker/engine/engine.hpp"

#include <thread>

#include "support/parallel.hpp"

namespace lockstep::checker {
namespace {

struct OutOfTime {};

/// In seconds. Most launches are over before another thread would have started.
constexpr double worth_helpers = 1e-4;

bool is_small(const Launch& shape) {
  return saturating_multiply(shape.groups.total(), shape.group_size.total()) <= 1 << 12;
}

/// The groups that are left, which the cores take a few at a time.
class SharedGroups {
 public:
  SharedGroups(u64 total, size_t cores)
      : total_(total), share_(std::clamp<u64>(total / (32 * cores), 1, 64)), own_(cores) {}

  std::optional<u64> next_for(size_t core, bool may_take_more) {
    Range& own = own_[core];
    if (own.next == own.end && may_take_more) {
      own.next = std::min(total_, taken_.fetch_add(share_));
      own.end = std::min(total_, own.next + share_);
    }
    return own.next < own.end ? std::optional(own.next++) : std::nullopt;
  }

 private:
  struct alignas(64) Range {
    u64 next = 0;
    u64 end = 0;
  };

  u64 total_;
  u64 share_;
  std::vector<Range> own_;
  std::atomic<u64> taken_ = 0;
};

}  // namespace

Engine::Engine(u32 wave_width) : wave_width_(wave_width) {
  cores_.emplace_back(wave_width, findings);
}

void Engine::run(const Job& job) {
  clock_.restart();
  const LaunchLayout layout(job, *memory, ++launches_);
  const KernelTraits& traits = job.kernel.traits;
  if (job.rehearses && (traits.releases || traits.observes) && !traits.allocates) rehearse(layout);
  const bool may_speculate = traits.is_order_free && !job.kernel.needs_one_core &&
                             job.shape.groups.total() > 2 && usable_cores() > 1;
  if (!may_speculate || !speculate(layout)) {
    run_alone(layout, job.seed, Core::Mode::alone);
    gather_records(job, 1);
  }
  for (Region* region : layout.written_regions) region->catch_up();
}

void Engine::gather_records(const Job& job, size_t cores) {
  for (size_t index = 0; index < cores; ++index) cores_[index].detectors.hand_over_records(job);
}

void Engine::count(const Job& job) {
  if (job.kernel.traits.allocates) throw NotModelled("it allocates memory");
  clock_.restart();
  const LaunchLayout layout(job, *memory, ++launches_);
  FindingSink own = std::exchange(findings, {});
  findings.listener = [](const Finding&) {};
  const auto clear_up = [&] {
    cores_.front().journal()->undo();
    findings = std::move(own);
  };
  try {
    run_alone(layout, job.seed, Core::Mode::rehearsing);
  } catch (const std::exception&) {
    clear_up();
    throw;
  }
  clear_up();
  gather_records(job, 1);
}

bool Engine::would_hang(const Job& job) {
  if (!is_small(job.shape) || job.kernel.traits.allocates) return false;
  clock_.restart();
  const LaunchLayout layout(job, *memory, ++launches_);
  bool hangs = false;
  try {
    run_alone(layout, job.seed, Core::Mode::rehearsing);
  } catch (const FindingError& error) {
    if (error.finding.kind != Finding::Kind::endless_loop) throw;
    hangs = true;
  }
  cores_.front().journal()->undo();
  return hangs;
}

double Engine::watch_time(const Job& job) const {
  const double seconds = clock_.seconds();
  if (job.seconds > 0 && seconds > job.seconds) throw OutOfTime();
  return seconds;
}

void Engine::run_alone(const LaunchLayout& layout, u64 seed, Core::Mode mode) {
  const Job& job = layout.job;
  const GroupOrder order(job.shape.groups, seed, job.kernel.traits);
  Core& core = cores_.front();
  core.begin({&layout, &order, seed, mode, ++runs_});
  const u64 total = job.shape.groups.total();
  u64 started = 0;
  try {
    core.run_groups([&] { return started < total ? std::optional(started++) : std::nullopt; },
                    [&] {
                      if (job.on_progress) job.on_progress(core.groups_done());
                      return watch_time(job);
                    });
  } catch (const OutOfTime&) {
    explain_deadline(job, 1);
  } catch (const std::exception&) {
    core.detectors.on_launch_end();
    throw;
  }
  core.detectors.on_launch_end();
}

/// A lock orders its holders in whichever turn they took it, and one turn may hide a race that
/// another shows. A sweep tries many, and a program may launch only once.
void Engine::rehearse(const LaunchLayout& layout) {
  constexpr u64 most_turns = 1 << 16;
  constexpr u64 rehearsals = 12;
  if (!is_small(layout.job.shape)) return;
  Core& core = cores_.front();
  for (u64 done = 0, turns = 0; done < rehearsals && turns < most_turns;
       ++done, turns += core.turns()) {
    run_alone(layout, random_at(layout.job.seed, done), Core::Mode::rehearsing);
    core.journal()->undo();
  }
}

bool Engine::may_go_on_speculating(size_t cores) {
  u64 shadow_bytes = 0;
  u64 written_bytes = 0;
  for (size_t index = 0; index < cores; ++index) {
    shadow_bytes += cores_[index].detectors.races().global_shadow_bytes();
    written_bytes += cores_[index].journal()->saved_bytes();
    for (size_t other = 0; other < index; ++other) {
      if (cores_[index].detectors.races().conflicts_with(cores_[other].detectors.races()))
        return false;
    }
  }
  // Scattered accesses would have a whole shadow on every core.
  constexpr u64 negligible = 64 << 20;
  return shadow_bytes <= 6 * written_bytes + negligible;
}

bool Engine::speculate(const LaunchLayout& layout) {
  const Job& job = layout.job;
  const u64 total = job.shape.groups.total();
  const size_t most_cores = std::min<u64>(usable_cores(), total);
  const GroupOrder order(job.shape.groups, job.seed, job.kernel.traits);
  const Core::Run run{&layout, &order, job.seed, Core::Mode::speculating, ++runs_};
  while (cores_.size() < most_cores) cores_.emplace_back(wave_width_, findings);
  SharedGroups groups(total, most_cores);
  std::atomic<bool> has_failed = false;
  std::atomic<bool> is_late = false;
  size_t cores = 1;
  u64 done = 0;
  double round_end = 0;
  std::vector<std::jthread> helpers;

  const std::function<void(size_t)> work = [&](size_t index) {
    double seconds = 0;
    const auto watch = [&] {
      if (has_failed) throw OrderMatters();
      seconds = watch_time(job);
      if (index != 0) return seconds;
      while ((seconds > worth_helpers || job.kernel.was_long) && helpers.size() + 1 < most_cores) {
        if (helpers.size() + 1 == cores) cores_[cores++].begin(run);
        start_on_other_core(helpers.emplace_back(work, helpers.size() + 1));
      }
      if (job.on_progress) job.on_progress(done);
      return seconds;
    };
    try {
      cores_[index].run_groups([&] { return groups.next_for(index, seconds < round_end); }, watch);
    } catch (const OutOfTime&) {
      is_late = true;
    } catch (...) {
      has_failed = true;
    }
  };
  cores_.front().begin(run);
  while (done < total && !has_failed && !is_late) {
    constexpr double first_round = 0.05;
    round_end = std::max(first_round, 2 * clock_.seconds());
    work(0);
    helpers.clear();
    has_failed = has_failed || !may_go_on_speculating(cores);
    done = 0;
    for (size_t index = 0; index < cores; ++index) done += cores_[index].groups_done();
  }
  if (has_failed) {
    for (size_t index = 0; index < cores; ++index) cores_[index].journal()->undo();
    job.kernel.needs_one_core = true;
    return false;
  }
  job.kernel.was_long = clock_.seconds() > 2 * worth_helpers;
  if (is_late && done < total) explain_deadline(job, cores);
  for (size_t index = 0; index < cores; ++index) cores_[index].detectors.on_launch_end();
  gather_records(job, cores);
  return true;
}

void Engine::explain_deadline(const Job& job, size_t cores) {
  // A group that has only just started says nothing, however its loops look.
  const double started = job.seconds - std::max(job.seconds / 2, std::min(1.0, job.seconds_before));
  u64 done = 0;
  for (size_t index = 0; index < cores; ++index) {
    Core& core = cores_[index];
    core.detectors.reporter().stop_speculating();
    done += core.groups_done();
    const auto suspect = core.find_endless_loop(started);
    core.detectors.on_launch_end();
    if (suspect) core.detectors.on_endless_loop(*suspect);
  }
  cores_.front().detectors.on_too_large(done);
}

}  // namespace lockstep::checker

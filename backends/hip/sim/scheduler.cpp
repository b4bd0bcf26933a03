#include "backends/hip/sim/scheduler.hpp"

#include <fmt/format.h>

#include <numeric>

namespace lockstep::sim {
namespace {

thread_local Scheduler* active = nullptr;

/// Atomic or volatile reads in a row, with no change to global memory and no work-item ending.
constexpr u64 most_idle_polls = 1 << 22;
/// Resumptions before another group may run. Each change of group copies shared memory.
constexpr u64 longest_turn = 512;

const char* verb_for(bool writes, bool is_atomic) {
  if (is_atomic) return "updates atomically";
  return writes ? "writes" : "reads";
}

}  // namespace

const LockstepCalls& Scheduler::calls() {
  static const LockstepCalls table = {
      []() -> const LockstepPlace* { return &active->item_->place; },
      [](LockstepSite site, bool vote) {
        return active->group_->barrier(*active->item_, site, vote);
      },
      [](LockstepSite site, unsigned long long value, bool orders_memory) {
        return &active->group_->exchange(*active->item_, site, value, orders_memory);
      },
      [](const volatile void* address, unsigned long size, unsigned kind, void* code) {
        active->access(reinterpret_cast<std::uintptr_t>(address), size, kind, code);
      },
      [](const volatile void* /*address*/) { active->idle_polls_ = 0; },
      [](LockstepSite site, const char* what, long long number) {
        throw Finding("guard", fmt::format("{} {}, by {} at {}", what, number, active->who(),
                                           site_text(site)));
      },
      [](unsigned short bits) { return Half{bits}.value(); },
      [](float value) { return Half::from(value).bits; }};
  return table;
}

void Scheduler::run(const Job& job) {
  active = this;
  job_ = &job;
  random_ = Random(job.seed);
  shared_ = job.module.connect(calls());
  group_ = nullptr;
  idle_polls_ = 0;
  try {
    run_groups();
  } catch (...) {
    for (WorkGroup& group : groups_) group.abandon();
    throw;
  }
}

void Scheduler::run_groups() {
  std::vector<u32> waiting(job_->launch.groups.total());
  std::iota(waiting.begin(), waiting.end(), 0);
  random_.shuffle(waiting);
  std::vector<WorkGroup*> resident;
  const auto start_next_in = [&](WorkGroup& group) {
    // Odd, and of either sign, so that it spoils a sum, a minimum and a maximum in turn.
    const u8 poison = random_.below(2) == 0 ? 0x6b : 0xdb;
    group.start(waiting.back(), job_->launch, job_->wave_width, shared_.bytes, poison);
    waiting.pop_back();
    resident.push_back(&group);
  };
  for (WorkGroup& group : groups_) {
    if (!waiting.empty()) start_next_in(group);
  }
  while (!resident.empty()) {
    WorkGroup& group = *resident[random_.below(resident.size())];
    run_turn(group);
    if (!group.is_finished()) continue;
    group_ = nullptr;
    std::erase(resident, &group);
    if (!waiting.empty()) start_next_in(group);
  }
}

void Scheduler::run_turn(WorkGroup& group) {
  swap_in(group);
  const u64 longest = std::min(longest_turn, 4 * job_->launch.group_size.total());
  for (u64 steps = 1 + random_.below(longest); steps > 0 && !group.is_finished(); --steps) {
    WorkItem& item = group.take_runnable(random_.next());
    item_ = &item;
    if (item.fiber.resume(job_->work_item)) {
      group.finish(item);
      idle_polls_ = 0;
    }
  }
}

void Scheduler::swap_in(WorkGroup& group) {
  if (group_ == &group) return;
  auto* in_place =
      reinterpret_cast<std::byte*>(shared_.begin);  // NOLINT(performance-no-int-to-ptr)
  if (group_ != nullptr) std::memcpy(group_->saved_shared().data(), in_place, shared_.bytes);
  std::memcpy(in_place, group.saved_shared().data(), shared_.bytes);
  group_ = &group;
}

void Scheduler::access(std::uintptr_t address, u64 size, unsigned kind, const void* code) {
  if (item_->fiber.stack().holds(address, size)) return;
  const bool may_spin = (kind & (lockstep_atomic | lockstep_volatile)) != 0;
  if (may_spin) poll(code);
  if (shared_.holds(address, size)) {
    check_race(address - shared_.begin, size, kind, code);
    return;
  }
  const auto holds_access = [&](const MemoryRange& range) { return range.holds(address, size); };
  if (std::none_of(job_->buffers.begin(), job_->buffers.end(), holds_access) &&
      !holds_access(job_->module.image())) {
    report_stray(address, size, kind, code);
  }
  if ((kind & (lockstep_write | lockstep_atomic)) == lockstep_write) idle_polls_ = 0;
}

void Scheduler::poll(const void* code) {
  if (++idle_polls_ > most_idle_polls) {
    throw Finding("timeout",
                  fmt::format("a spin that cannot end: {} waits at {} for a change that none of "
                              "the {} resident groups will make",
                              who(), job_->module.source_line(code), resident_groups));
  }
  group_->yield(*item_);
}

void Scheduler::check_race(u64 offset, u64 size, unsigned kind, const void* code) {
  const RaceDetector::Access now{.code = code,
                                 .wave_epoch = group_->wave_epoch(*item_),
                                 .item = item_->index,
                                 .wave = item_->wave,
                                 .writes = (kind & lockstep_write) != 0,
                                 .is_atomic = (kind & lockstep_atomic) != 0};
  const auto earlier = group_->races().record(offset, size, now);
  if (!earlier) return;
  throw Finding(
      "race",
      fmt::format(
          "{} {} shared memory at {} that work-item {} {} at {}, with no barrier between{}", who(),
          verb_for(now.writes, now.is_atomic), job_->module.source_line(code), earlier->item,
          verb_for(earlier->writes, earlier->is_atomic), job_->module.source_line(earlier->code),
          earlier->wave == now.wave ? "\nThey share a wave, which need not run in lockstep." : ""));
}

void Scheduler::report_stray(std::uintptr_t address, u64 size, unsigned kind,
                             const void* code) const {
  constexpr u64 nearby = 4096;
  std::string where = "outside every buffer";
  u64 nearest = nearby;
  const auto consider = [&](const MemoryRange& range, const std::string& name) {
    const bool is_before = address < range.begin;
    const u64 distance =
        is_before ? range.begin - address : address + size - (range.begin + range.bytes);
    if (distance > nearest) return;
    nearest = distance;
    where = fmt::format("{} bytes {} of {}", distance,
                        is_before ? "before the start" : "past the end", name);
  };
  consider(shared_, "shared memory");
  for (size_t index = 0; index < job_->buffers.size(); ++index) {
    consider(job_->buffers[index], fmt::format("buffer argument {}", index));
  }
  throw Finding("guard",
                fmt::format("{} {} {} at {}", who(), verb_for((kind & lockstep_write) != 0, false),
                            where, job_->module.source_line(code)));
}

std::string Scheduler::who() const {
  return fmt::format("work-item {} of group {}", item_->index, group_->number());
}

}  // namespace lockstep::sim

#include "checker/engine/scheduler.hpp"

#include <fmt/format.h>

#include <numeric>

#include "checker/engine/accesses.hpp"
#include "checker/engine/waves.hpp"

namespace lockstep::checker {
namespace {

using State = WorkItem::State;

thread_local WorkItem* running_item = nullptr;

/// Resumptions before another group may run.
constexpr u64 longest_turn = 512;
/// Trips of loops before another work-item may run.
constexpr u32 longest_slice = 4096;

Dispatch dispatch_for(const Launch& shape) {
  Dispatch dispatch;
  for (size_t axis = 0; axis < 3; ++axis) {
    const u64 items = shape.group_size.sizes().at(axis) * shape.groups.sizes().at(axis);
    dispatch.group_size.at(axis) = static_cast<u16>(shape.group_size.sizes().at(axis));
    dispatch.grid_size.at(axis) = static_cast<u32>(items);
    if (axis == 0 || items > 1) dispatch.dimensions = static_cast<u16>(axis + 1);
  }
  return dispatch;
}

}  // namespace

WorkItem& Scheduler::current_item() { return *running_item; }

void Scheduler::run(const Job& job) {
  job_ = &job;
  groups_done_ = 0;
  random_ = Random(job.seed);
  dispatch_ = dispatch_for(job.shape);
  memory_.emplace(job);
  if (memory_->shared_bytes() > Job::most_shared_bytes) {
    throw Unsupported("local_memory", fmt::format("the shape needs {} bytes and the device has {}",
                                                  memory_->shared_bytes(), Job::most_shared_bytes));
  }
  detectors_.on_launch(job, *memory_);

  const auto parameters = job.module.parameters_of(job.kernel);
  std::vector<u64> windows(parameters.size());
  std::vector<void*> arguments(parameters.size());
  for (size_t index = 0; index < parameters.size(); ++index) {
    windows[index] = window_origin(job.module.window_of_parameter(index));
    arguments[index] = parameters[index].kind == Parameter::Kind::local
                           ? &windows[index]
                           : const_cast<void*>(job.arguments[index].bytes);
  }
  task_ = [entry = job.module.entry_point(job.kernel), &arguments] {
    WorkItem& item = current_item();
    entry(arguments.data());
    settle(item);
  };
  stopwatch_.restart();
  try {
    run_groups();
  } catch (const std::exception& error) {
    for (const auto& group : groups_) group->abandon();
    if (const auto* found = dynamic_cast<const FindingError*>(&error))
      detectors_.on_finding(found->finding);
    throw;
  }
}

void Scheduler::start(WorkGroup& group, u64 number) {
  // Odd, and of either sign, so that it spoils a sum, a minimum and a maximum in turn.
  const u8 poison = one_in(2) ? 0x6b : 0xdb;
  group.start(number, *job_, wave_width_, memory_->shared_bytes(), poison);
  for (const auto& item : group.items()) {
    item->scheduler = this;
    item->dispatch = &dispatch_;
  }
  detectors_.on_group_start(group);
}

void Scheduler::run_groups() {
  std::vector<u32> waiting(job_->shape.groups.total());
  std::iota(waiting.begin(), waiting.end(), 0);
  random_.shuffle(waiting);
  std::vector<WorkGroup*> resident;
  const auto start_next_in = [&](WorkGroup& group) {
    start(group, waiting.back());
    waiting.pop_back();
    resident.push_back(&group);
  };
  for (size_t slot = 0; slot < job_->resident_groups && !waiting.empty(); ++slot) {
    if (slot == groups_.size()) groups_.push_back(std::make_unique<WorkGroup>(slot));
    start_next_in(*groups_[slot]);
  }
  for (u64 turns = 1; !resident.empty(); ++turns) {
    if (turns % 16 == 0) watch_progress(resident);
    WorkGroup& group = *resident[random_.below(resident.size())];
    run_turn(group);
    if (group.unfinished > 0) continue;
    detectors_.on_group_end(group);
    ++groups_done_;
    std::erase(resident, &group);
    if (!waiting.empty()) start_next_in(group);
  }
}

void Scheduler::run_turn(WorkGroup& group) {
  steps_left_ = 1 + random_.below(std::min<u64>(longest_turn, 4 * group.items().size()));
  while (steps_left_ > 0 && group.unfinished > 0) {
    --steps_left_;
    if (group.runnable.empty()) {
      detectors_.on_group_stuck(group);
      open_barrier(group);
    }
    WorkItem& item = group.take_runnable(random_.next());
    item.trips_left = longest_slice;
    item.has_polled = false;
    running_item = &item;
    const bool has_ended = item.fiber.resume(task_);
    detectors_.on_step(item, has_ended || (item.trips_left == 0 && !item.has_polled));
    if (has_ended) finish(item);
    // Such a step takes long, and the clock is only read between turns.
    if (item.trips_left == 0) steps_left_ = 0;
  }
}

void Scheduler::watch_progress(const std::vector<WorkGroup*>& resident) {
  detectors_.on_time_passing();
  if (job_->on_progress) job_->on_progress(groups_done_);
  if (job_->seconds > 0 && stopwatch_.seconds() > job_->seconds) detectors_.on_deadline(resident);
  if (!detectors_.suspects_spin(resident)) return;
  // The lanes that spin may be waiting for others of their wave, which must then go on alone.
  bool has_woken = false;
  for (WorkGroup* group : resident) {
    for (u32 wave = 0; wave < group->waves.size(); ++wave)
      has_woken |= let_lanes_meet(*group, wave, detectors_);
  }
  detectors_.on_spin(resident, has_woken);
}

void Scheduler::finish(WorkItem& item) {
  WorkGroup& group = *item.group;
  item.state = State::finished;
  --group.unfinished;
  group.waves[item.wave].living &= ~(u64{1} << item.lane);
  meet_if_blocked(group, item.wave);
}

void Scheduler::meet_if_blocked(WorkGroup& group, u32 wave) {
  if (group.waves[wave].at_operation == 0 || !group.waves[wave].is_blocked()) return;
  if (!let_lanes_meet(group, wave, detectors_)) detectors_.on_wave_stuck(group, wave);
}

void Scheduler::give_way(WorkItem& item, u32 site) {
  item.site = site;
  item.group->runnable.push_back(&item);
  item.fiber.suspend();
}

void Scheduler::yield_to_other_groups(WorkItem& item, u32 site) {
  constexpr u64 most_turns = 16;
  for (u64 turns = random_.below(most_turns); turns > 0; --turns) {
    steps_left_ = 0;
    give_way(item, site);
  }
}

void Scheduler::open_barrier(WorkGroup& group) {
  detectors_.on_barrier(group);
  group.at_barrier = 0;
  for (Wave& wave : group.waves) wave.at_barrier = 0;
  for (const auto& waiting : group.items()) {
    if (waiting->state == State::at_barrier) group.wake(*waiting);
  }
}

void Scheduler::wait_at_barrier(WorkItem& item, u32 site, unsigned spaces) {
  WorkGroup& group = *item.group;
  item.state = State::at_barrier;
  item.site = site;
  group.barrier_spaces = group.at_barrier == 0 ? spaces : group.barrier_spaces & spaces;
  if (++group.at_barrier < group.items().size()) {
    group.waves[item.wave].at_barrier |= u64{1} << item.lane;
    meet_if_blocked(group, item.wave);
  } else {
    open_barrier(group);
  }
  item.fiber.suspend();
}

void Scheduler::wait_at_wave_operation(WorkItem& item, u32 site) {
  item.state = State::at_wave_operation;
  item.site = site;
  item.path[item.path_base + item.sites[site].depth] = u64{item.sites[site].order} << 32U;
  if (u64& mask = item.offer.mask_or_fallback;
      item.sites[site].has(Site::has_mask) && (mask >> item.lane & 1U) == 0) {
    detectors_.on_caller_left_out(item);
    // If that is allowed, a mask of 32 bits stands for the caller's half of the wave.
    mask = (mask << 32U >> item.lane & 1U) != 0 ? mask << 32U : u64{1} << item.lane;
  }
  item.group->waves[item.wave].at_operation |= u64{1} << item.lane;
  meet_if_blocked(*item.group, item.wave);
  item.fiber.suspend();
}

}  // namespace lockstep::checker

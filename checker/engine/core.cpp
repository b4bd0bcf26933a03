#include "checker/engine/core.hpp"

#include <algorithm>
#include <utility>

#include "checker/engine/handlers.hpp"

namespace lockstep::checker {
namespace {

/// Trips of loops, and calls, before another wave may run.
constexpr u32 longest_slice = 256;

}  // namespace

void Core::begin(const Run& run) {
  run_ = run;
  kernel_ = &run.layout->job.kernel;
  random_ = Random(run.seed);
  journal_.begin(run.number);
  resident_.clear();
  spare_frames_.clear();
  for (CallFrame& frame : frames_) give_back(frame);
  groups_done_ = turns_ = 0;
  seconds_ = 0;
  gives_way_at_once_ = layout().job.rules.promises_lane_progress;
  detectors.on_launch(layout(), *run.order, run.mode == Mode::speculating);
}

CallFrame& Core::take_frame(const PreparedFunction& function, u64 lanes) {
  if (spare_frames_.empty()) give_back(frames_.emplace_back());
  CallFrame& frame = *spare_frames_.back();
  spare_frames_.pop_back();
  frame.start(function, kernel_->constants(), lanes);
  return frame;
}

std::pair<CallFrame*, Step> Core::meeting_place(const Step& step) {
  Step copy = step;
  u32& bytes = meeting_function_.register_bytes = 0;
  for (Slot* slot : {&copy.result, &copy.a, &copy.b})
    *slot = Slot::next_in(bytes, slot->width(), most_lanes, false);
  meeting_frame_.start(meeting_function_, kernel_->constants(), 0);
  return {&meeting_frame_, copy};
}

void Core::on_lane_freed_by_its_wave(u32 site) {
  if (!layout().job.rules.promises_lane_progress) detectors.on_wait_within_wave(site);
  gives_way_at_once_ = true;
}

void Core::start_group(Resident& resident, u64 turn) {
  const Job& job = layout().job;
  WorkGroup& group = resident.group;
  group.turn = turn;
  group.number = run_.order->at(turn);
  group.id = position_in(job.shape.groups, group.number);
  group.items = job.shape.group_size.total();
  group.started = seconds_;
  // A group that runs by itself does the same, whichever core it is on.
  if (!kernel_->traits.communicates) {
    random_ = Random(random_at(run_.seed, group.number));
    gives_way_at_once_ = job.rules.promises_lane_progress;
  }
  // Odd, and of either sign, so that it spoils a sum, a minimum and a maximum in turn.
  group.poison = random_below(2) == 0 ? 0x6b : 0xdb;
  group.barrier_spaces = ~0U;
  group.shared.assign(layout().shared_bytes, std::byte{group.poison});
  group.shared_origins.assign(layout().shared_bytes, static_cast<u8>(Cause::shared_memory));
  group.unset_in_part.clear();
  for (const auto& part : layout().shared_parts) {
    const bool starts_set = part.is_hidden || kernel_->traits.uses_padding;
    group.unset_in_part.push_back(starts_set ? 0 : part.bytes);
    if (!starts_set) continue;
    std::fill_n(&group.shared[part.offset], part.bytes, std::byte{0});
    std::fill_n(&group.shared_origins[part.offset], part.bytes, 0);
  }
  if (resident.waves.size() < layout().waves_in_group)
    resident.waves.resize(layout().waves_in_group);
  group.waves = std::span(resident.waves).first(layout().waves_in_group);
  group.ready.clear();
  for (Wave& wave : group.waves) {
    wave.core = this;
    wave.group = &group;
    wave.number = static_cast<u32>(group.ready.size());
    wave.first_item = wave.number * kernel_->wave_width;
    wave.living = wave.existing =
        low_ones(std::min<u64>(kernel_->wave_width, group.items - wave.first_item));
    wave.paths.clear();
    wave.choices.clear();
    wave.printed.clear();
    wave.copies.clear();
    wave.copying_lanes = wave.events = 0;
    wave.is_ahead = wave.must_go_on = false;
    wave.polls = wave.turns_to_sleep = 0;
    wave.last_polled = wave.awaited_address = 0;
    wave.delayed.step = nullptr;
    // Its frame is taken at its first turn, so that waves which never wait share one.
    wave.frame = nullptr;
    wave.step = kernel_->body->steps.data();
    group.ready.push_back(&wave);
  }
  detectors.on_group_start(group);
}

template <class OnStep>
bool Core::run_turn(WorkGroup& group, const OnStep& on_step) {
  ++turns_;
  if (group.ready.empty() && !open_barrier(group)) return false;
  const size_t place = random_below(group.ready.size());
  Wave& wave = *group.ready[place];
  if (wave.turns_to_sleep > 0) {
    --wave.turns_to_sleep;
    return true;
  }
  if (wave.frame == nullptr) {
    CallFrame& frame = take_frame(*kernel_->body, wave.living);
    frame.caller = nullptr;
    frame.depth = 0;
    frame.first_variable = 0;
    wave.run_in(frame, wave.living);
  }
  wave.trips_left = longest_slice;
  wave.has_polled = false;
  const auto run_steps = [&](const auto& run_step) {
    for (const Step* step = wave.step; step != nullptr; step = run_step(*step))
      on_step(wave, *step);
  };
  // Such a turn mostly goes on with a long loop: serial work, or the last lane's trips.
  if (is_one_lane(wave.active)) {
    run_steps([&](const Step& step) { return run_step_of_few_lanes(wave, step); });
  } else {
    run_steps([&](const Step& step) { return run_one_step(wave, step); });
  }
  end_turn(wave, place);
  return true;
}

void Core::end_turn(Wave& wave, size_t place_in_ready) {
  if (wave.trips_left == 0 && !wave.has_polled) detectors.on_progress();
  const auto is_at_barrier = [](const Path& path) { return path.state == Path::State::at_barrier; };
  while (wave.step == nullptr && !std::ranges::all_of(wave.paths, is_at_barrier)) {
    force_meeting(wave);
    if (const Step* next = wave.take_next_path()) wave.step = next;
  }
  if (wave.step != nullptr) return;
  std::vector<Wave*>& ready = wave.group->ready;
  ready[place_in_ready] = ready.back();
  ready.pop_back();
}

/// Returns false if no work-item is left to wait.
bool Core::open_barrier(WorkGroup& group) {
  if (std::ranges::all_of(group.waves, [](const Wave& wave) { return wave.living == 0; }))
    return false;
  detectors.on_barrier(group);
  group.barrier_spaces = ~0U;
  for (Wave& wave : group.waves) {
    if (wave.living == 0) continue;
    wave.pass_barrier();
    group.ready.push_back(&wave);
  }
  return true;
}

void Core::look_for_spin() {
  std::vector<const WorkGroup*> groups;
  for (const Resident* resident : resident_) groups.push_back(&resident->group);
  if (!detectors.suspects_spin(groups)) return;
  // The lanes that spin may be waiting for others of their wave, which must then go on alone.
  bool was_helped = false;
  for (Resident* resident : resident_) {
    for (Wave& wave : resident->group.waves) {
      const bool waits =
          std::ranges::count(wave.paths, Path::State::awaits_lanes_behind, &Path::state) > 0;
      was_helped |= waits && !std::exchange(wave.must_go_on, true);
    }
  }
  detectors.on_spin(groups, was_helped);
}

void Core::run_groups(const NextGroup& next, const Watch& watch) {
  const auto start_next_in = [&](size_t slot) {
    const auto turn = next();
    if (!turn) return false;
    if (slot == slots_.size()) slots_.emplace_back().group.slot = slot;
    start_group(slots_[slot], *turn);
    resident_.push_back(&slots_[slot]);
    return true;
  };
  // Groups that cannot wait for each other run one by one, which suits the processor's caches.
  const u64 most_resident = kernel_->traits.communicates ? layout().job.resident_groups : 1;
  while (resident_.size() < most_resident && start_next_in(resident_.size())) {
  }
  constexpr u64 turns_between_watches = 32;
  while (!resident_.empty()) {
    const size_t place = resident_.size() > 1 ? random_below(resident_.size()) : 0;
    WorkGroup& group = resident_[place]->group;
    bool lives = true;
    for (u64 turns = 1 + random_below(4 * group.waves.size()); lives && turns > 0; --turns) {
      lane_by_lane.begin_turn(false);
      lives = run_turn(group, [](const Wave&, const Step&) {});
      if (turns_ % turns_between_watches != 0 && !lane_by_lane.was_turn_long()) continue;
      seconds_ = watch();
      if (kernel_->traits.observes) look_for_spin();
      detectors.on_time_passing();
    }
    if (lives) continue;
    detectors.on_group_end(group);
    ++groups_done_;
    resident_.erase(resident_.begin() + static_cast<std::ptrdiff_t>(place));
    start_next_in(group.slot);
  }
}

std::optional<LoopProbe::Suspect> Core::find_endless_loop(double started) {
  LoopProbe probe;
  lane_by_lane.begin_turn(true);
  bool has_old_group = false;
  const size_t watched = std::min<size_t>(resident_.size(), compute_units);
  for (Resident* resident : std::span(resident_).first(watched)) {
    has_old_group |= resident->group.started <= started;
    const auto watch = [&](const Wave& wave, const Step& step) { probe.on_step(wave, step); };
    for (probe.begin_group(); !probe.has_seen_enough();) {
      if (!run_turn(resident->group, watch)) return std::nullopt;
    }
  }
  return has_old_group ? probe.suspect() : std::nullopt;
}

}  // namespace lockstep::checker

#include "checker/engine/lane_by_lane.hpp"

#include <algorithm>

#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"
#include "checker/engine/vectorised.hpp"

namespace lockstep::checker {
namespace {

/// Of each lane, before another wave may run. All of them together take a millisecond or so.
u64 most_trips_in(const LaneRoutine& loop, u64 lanes) {
  return std::clamp<u64>((1 << 22) / (loop.steps().size() * lanes), 256, 1 << 14);
}

bool is_ready_in(const Wave& wave, const Path& path, const LaneRoutine& loop) {
  return path.frame == wave.frame && path.state == Path::State::ready &&
         path.is_ahead == wave.is_ahead && loop.holds(path.step);
}

u64 lanes_in(const Wave& wave, const LaneRoutine& loop) {
  u64 lanes = wave.active;
  for (const Path& path : wave.paths) lanes |= is_ready_in(wave, path, loop) ? path.lanes : 0;
  return lanes;
}

/// Up to so many lanes are quicker one by one. The interpreter gains less on lanes that take
/// different ways through private arrays.
u32 most_lanes_apart(const Wave& wave, const LaneRoutine& loop) {
  // A race that is excused may be harmless only while the lanes are in step.
  if (wave.core->detectors.may_excuse_races()) return 1;
  const u32 usual = wave.core->kernel().wave_width / 4 + 4;
  return loop.forks && !loop.function.variables.empty() ? 2 * usual : usual;
}

}  // namespace

const Step* LaneByLane::go_round(Wave& wave, const LaneRoutine& loop) {
  ++looks_;
  lanes_seen_ += count_lanes(wave.active);
  loop_ = choose_loop(wave, loop);
  if (loop_ == nullptr) return wave.go_to(loop.first);
  const NativeCode* code = LaneRunner::code_for(wave, *loop_);
  starts_.assign(1, {loop.first, wave.frame, wave.active, Path::State::ready, false});
  if (code != nullptr && take_lanes(wave, code->values)) {
    runner_.begin(*code, *wave.frame);
    return run_lanes(wave);
  }
  given_up_ = loop_;
  return wave.go_to(loop.first);
}

const LaneRoutine* LaneByLane::choose_loop(const Wave& wave, const LaneRoutine& innermost) const {
  if (is_off_ || vector_level() < 2 || !wave.choices.empty()) return nullptr;
  const LaneRoutine* chosen = nullptr;
  for (const LaneRoutine* loop = &innermost; loop != nullptr; loop = loop->outer) {
    if (given_up_ != nullptr && loop->holds(given_up_->first)) break;
    const u32 most = most_lanes_apart(wave, *loop);
    // A loop may hold all the lanes, and yet spend its time in an inner one that has few.
    const bool is_mostly_idle = chosen != nullptr && most > 1 && looks_ >= 3 &&
                                lanes_seen_ <= most * looks_ &&
                                loop->steps().size() <= 4 * innermost.steps().size();
    if (!is_mostly_idle && count_lanes(lanes_in(wave, *loop)) > most) break;
    chosen = loop;
  }
  return chosen;
}

/// Takes over the paths within the loop, unless one of their values is unset.
bool LaneByLane::take_lanes(Wave& wave, const LaneValues& values) {
  const u64 lanes = lanes_in(wave, *loop_);
  if (wave.frame->has_unset()) {
    for (const auto& [slot, cell] : values.registers) {
      if ((wave.frame->unset_lanes(slot) & lanes) != 0) return false;
    }
    for (const auto& [slot, cell] : values.temporaries) wave.frame->make_set(slot, lanes);
  }
  std::erase_if(wave.paths, [&](const Path& path) {
    if (is_ready_in(wave, path, *loop_)) starts_.push_back(path);
    return is_ready_in(wave, path, *loop_);
  });
  lanes_ = count_lanes(lanes);
  return true;
}

const Step* LaneByLane::run_lanes(Wave& wave) {
  most_trips_ = most_trips_in(*loop_, lanes_);
  trips_ = 0;
  tally_ = {};
  is_within_block_ = false;
  u32 lane = 0;
  const Step* end = nullptr;
  for (Path& start : starts_) {
    for (; start.lanes != 0 && given_up_ != loop_; start.lanes &= start.lanes - 1) {
      lane = first_lane(start.lanes);
      end = run_lane(wave, lane, start.step);
      if (!is_within_block_) wave.set_aside(lane_bit(lane), end);
    }
    if (start.lanes != 0) wave.set_aside(start.lanes, start.step);
  }
  native_steps_ += trips_ * loop_->steps().size() + tally_.in_callees;
  // Its temporaries would not outlast another path's steps.
  if (is_within_block_) {
    wave.run_in(*wave.frame, lane_bit(lane));
    return end;
  }
  wave.active = 0;
  const Step* next = wave.take_next_path();
  if ((trips_ < most_trips_ && !was_turn_long()) || next == nullptr) return next;
  wave.trips_left = 0;
  return wave.end_slice(next);
}

const Step* LaneByLane::run_lane(Wave& wave, u32 lane, const Step* from) {
  using Outcome = LaneRunner::Outcome;
  runner_.load_lane(wave, lane);
  u64& trips_left = runner_.trips_left() = most_trips_;
  const Step* at = runner_.run(wave, from);
  for (; loop_->holds(at) && trips_left != 0; at = runner_.run(wave, at->next())) {
    if (const Outcome outcome = runner_.serve(wave, *at, tally_); outcome != Outcome::done) {
      if (outcome == Outcome::gave_unset_value) at = at->next();
      is_within_block_ = true;
      given_up_ = loop_;
      break;
    }
    if (given_up_ == loop_ || still_pays(trips_ + most_trips_ - trips_left)) continue;
    given_up_ = loop_;
    trips_left = 1;
  }
  if (given_up_ != loop_) trips_ += most_trips_ - trips_left;
  runner_.store_lane(is_within_block_);
  return at;
}

/// The interpreter would have taken each of its steps once for all the lanes. Such a step costs
/// about as much as native code saves on 8 others.
bool LaneByLane::still_pays(u64 trips) const {
  const u64 saved_steps = trips * loop_->steps().size() + tally_.in_callees;
  return tally_.interpreted * (lanes_ - 1) <= 2 * lanes_ + saved_steps / 8;
}

}  // namespace lockstep::checker

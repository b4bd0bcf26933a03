#include "checker/engine/lane_by_lane.hpp"

#include <algorithm>

#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"
#include "checker/engine/vectorised.hpp"

namespace lockstep::checker {
namespace {

/// Of one lane, before another wave may run.
constexpr u64 most_native_trips = 1 << 14;
/// The origins of memory that has none. It is as long as the longest access.
constexpr std::array<u8, 256> all_set = {};

bool is_ready_in(const Wave& wave, const Path& path, const StepLoop& loop) {
  return path.frame == wave.frame && path.state == Path::State::ready &&
         path.is_ahead == wave.is_ahead && loop.holds(path.step);
}

u64 lanes_in(const Wave& wave, const StepLoop& loop) {
  u64 lanes = wave.active;
  for (const Path& path : wave.paths) lanes |= is_ready_in(wave, path, loop) ? path.lanes : 0;
  return lanes;
}

bool has_private_memory(const Wave& wave) {
  return wave.frame->function != wave.core->kernel().body ||
         !wave.frame->function->variables.empty();
}

/// Up to so many lanes are quicker one by one. The interpreter gains less on lanes that take
/// different ways through private arrays.
u32 most_lanes_apart(const Wave& wave, const StepLoop& loop) {
  const u32 usual = wave.core->kernel().wave_width / 4 + 4;
  return loop.forks && !wave.frame->function->variables.empty() ? 2 * usual : usual;
}

/// After any other step, the wave may have to wait or to end its turn.
bool can_go_on_after(Op op) {
  return is_arithmetic(op) || op == Op::load || op == Op::store || op == Op::forget ||
         op == Op::check_index || op == Op::check_width;
}

}  // namespace

const Step* LaneByLane::go_round(Wave& wave, const StepLoop& loop) {
  if (!is_worth_running(wave, loop)) return wave.go_to(loop.first);
  loop_ = &loop;
  while (loop_->outer != nullptr && is_worth_running(wave, *loop_->outer)) loop_ = loop_->outer;
  std::call_once(loop_->is_compiled, [&] {
    loop_->native = NativeLoop::compile(*loop_, wave.core->kernel(), has_private_memory(wave));
  });
  code_ = loop_->native.get();
  starts_.assign(1, {loop.first, wave.frame, wave.active, Path::State::ready, false});
  if (code_ != nullptr && take_lanes(wave)) return run_lanes(wave);
  given_up_ = loop_;
  return wave.go_to(loop.first);
}

bool LaneByLane::is_worth_running(const Wave& wave, const StepLoop& loop) const {
  if (is_off_ || vector_level() < 2 || !wave.choices.empty()) return false;
  if (given_up_ != nullptr && loop.holds(given_up_->first)) return false;
  // A race that the user has waived may be harmless only while the lanes are in step.
  const u32 most = wave.core->detectors.has_waivers() ? 1 : most_lanes_apart(wave, loop);
  return count_lanes(lanes_in(wave, loop)) <= most;
}

/// Takes over the paths within the loop, unless one of their values is unset.
bool LaneByLane::take_lanes(Wave& wave) {
  const u64 lanes = lanes_in(wave, *loop_);
  if (wave.frame->has_unset()) {
    for (const auto& [slot, cell] : code_->values.registers) {
      if ((wave.frame->unset_lanes(slot) & lanes) != 0) return false;
    }
    for (const auto& [slot, cell] : code_->values.temporaries) wave.frame->make_set(slot, lanes);
  }
  std::erase_if(wave.paths, [&](const Path& path) {
    if (is_ready_in(wave, path, *loop_)) starts_.push_back(path);
    return is_ready_in(wave, path, *loop_);
  });
  lanes_ = count_lanes(lanes);
  return true;
}

const Step* LaneByLane::run_lanes(Wave& wave) {
  for (const auto& [slot, cell] : code_->values.constants)
    state_.cells[cell] = wave.frame->read(slot, 0);
  std::fill_n(state_.windows.begin(), code_->windows, MemoryWindow{});
  std::fill_n(opened_.begin(), code_->windows, Opened{});
  trips_ = slow_steps_ = 0;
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
  // Its temporaries would not outlast another path's steps.
  if (is_within_block_) {
    wave.run_in(*wave.frame, lane_bit(lane));
    return end;
  }
  wave.active = 0;
  const Step* next = wave.take_next_path();
  if (trips_ < most_native_trips || next == nullptr) return next;
  wave.trips_left = 0;
  return wave.end_slice(next);
}

const Step* LaneByLane::run_lane(Wave& wave, u32 lane, const Step* from) {
  load_lane(wave, lane);
  state_.trips_left = most_native_trips;
  const Step* at = code_->run(state_, from);
  for (; loop_->holds(at) && state_.trips_left != 0; at = code_->run(state_, at->next())) {
    const bool is_slow = !open_window(wave, lane, *at);
    if (!can_go_on_after(at->op) || !interpret(wave, lane, *at)) {
      if (can_go_on_after(at->op)) at = at->next();
      is_within_block_ = true;
      given_up_ = loop_;
      break;
    }
    // The interpreter would have done it once for all lanes, and it costs about 8 other steps.
    slow_steps_ += is_slow ? lanes_ - 1 : 0;
    const u64 steps_saved =
        (trips_ + most_native_trips - state_.trips_left) * loop_->steps().size();
    if (given_up_ == loop_ || slow_steps_ <= 2 * lanes_ + steps_saved / 8) continue;
    given_up_ = loop_;
    state_.trips_left = 1;
  }
  if (given_up_ != loop_) trips_ += most_native_trips - state_.trips_left;
  for (const auto& [slot, cell] : code_->values.registers)
    wave.frame->write(slot, lane, state_.cells[cell]);
  if (!is_within_block_) return at;
  for (const auto& [slot, cell] : code_->values.temporaries)
    wave.frame->write(slot, lane, state_.cells[cell]);
  return at;
}

void LaneByLane::load_lane(Wave& wave, u32 lane) {
  wave.active = lane_bit(lane);
  wave.idle = wave.living & ~wave.active;
  for (const auto& [slot, cell] : code_->values.registers)
    state_.cells[cell] = wave.frame->read(slot, lane);
  for (const auto& [step, cell] : code_->values.given)
    state_.cells[cell] = fixed_result(wave, *step, lane);
  for (size_t number = 0; number < code_->windows; ++number) move_window(number, lane);
}

bool LaneByLane::interpret(Wave& wave, u32 lane, const Step& step) {
  const CallFrame& frame = *wave.frame;
  for (size_t at = 0; at < step.operand_count; ++at) {
    const Slot operand = step.operands()[at];
    if (!operand.is_constant())
      frame.write(operand, lane, state_.cells[code_->values.operand_of(step, at).cell]);
  }
  run_step_of_few_lanes(wave, step);
  u64 unset = 0;
  for (size_t at = 0; at < step.result_count; ++at) {
    state_.cells[code_->values.result_of(step, at).cell] = frame.read(step.results()[at], lane);
    unset |= frame.unset_lanes(step.results()[at]);
  }
  return !has_lane(unset, lane);
}

bool LaneByLane::open_window(Wave& wave, u32 lane, const Step& step) {
  const u32 number = code_->window_of(step);
  if (number == NativeLoop::no_window || opened_[number].is_hopeless) return false;
  Opened& opened = opened_[number];
  const auto offset = static_cast<u64>(step.immediate);
  const u64 address = state_.cells[code_->values.operand_of(step, 0).cell];
  MemoryWindow& window = state_.windows[number];
  if (address - window.first_address < window.addresses) return false;
  const Site& site = wave.core->kernel().sites[step.site];
  const u64 bytes = u64{site.bytes} * (step.result_count + step.operand_count - 1U);
  const QuietMemory quiet = find_quiet_memory(wave, address + offset, step.op == Op::store);
  opened.is_hopeless =
      quiet.bytes < bytes || bytes > all_set.size() || quiet.address % site.alignment != 0;
  if (opened.is_hopeless) return false;
  const bool is_private = quiet.origins != nullptr;
  window = {.first_address = quiet.address - offset,
            .addresses = quiet.bytes - bytes + 1,
            .origins_mask = is_private ? ~u64{0} : 0};
  opened.lane_bytes = quiet.lane_bytes;
  opened.data = quiet.data;
  opened.origins = is_private ? quiet.origins : all_set.data();
  move_window(number, lane);
  return !std::exchange(opened.was_tried, true);
}

void LaneByLane::move_window(size_t number, u32 lane) {
  const Opened& opened = opened_[number];
  state_.windows[number].data = opened.data + u64{lane} * opened.lane_bytes;
  state_.windows[number].origins = opened.origins + u64{lane} * opened.lane_bytes;
}

}  // namespace lockstep::checker

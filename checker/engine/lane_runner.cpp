#include "checker/engine/lane_runner.hpp"

#include <algorithm>

#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"

namespace lockstep::checker {
namespace {

/// The origins of memory that has none. It is as long as the longest access that gets a window.
constexpr std::array<u8, 256> all_set = {};

/// After any other step, the wave may have to wait or to end its turn. An atomic does so only in a
/// kernel that acts on what atomics read.
bool always_goes_on(Op op, const KernelTraits& traits) {
  if (op == Op::atomic) return !traits.observes;
  return is_arithmetic(op) || is_access(op) || op == Op::forget || op == Op::check_index ||
         op == Op::check_width;
}

}  // namespace

const NativeCode* LaneRunner::code_for(const Wave& wave, const LaneRoutine& routine) {
  const bool logs_reads = wave.core->layout().job.footprint != nullptr;
  LaneRoutine::Compiled& compiled = routine.compiled.at(logs_reads ? 1 : 0);
  std::call_once(compiled.is_made, [&] {
    compiled.code = NativeCode::compile(routine, wave.core->kernel(), logs_reads);
  });
  return compiled.code.get();
}

void LaneRunner::begin(const NativeCode& code, CallFrame& frame) {
  code_ = &code;
  frame_ = &frame;
  callees_in_use_ = state_.logged = 0;
  for (const auto& [slot, cell] : code.values.constants) state_.cells[cell] = frame.read(slot, 0);
  std::fill_n(state_.windows.begin(), code.windows, MemoryWindow{});
  std::fill_n(opened_.begin(), code.windows, Opened{});
}

void LaneRunner::load_lane(Wave& wave, u32 lane) {
  lane_ = lane;
  wave.active = lane_bit(lane);
  wave.idle = wave.living & ~wave.active;
  for (const auto& [slot, cell] : code_->values.registers)
    state_.cells[cell] = frame_->read(slot, lane);
  for (const auto& [step, cell] : code_->values.given)
    state_.cells[cell] = fixed_result(wave, *step, lane);
  for (size_t number = 0; number < code_->windows; ++number) move_window(number);
}

void LaneRunner::store_lane(bool with_temporaries) const {
  for (const auto& [slot, cell] : code_->values.registers)
    frame_->write(slot, lane_, state_.cells[cell]);
  if (!with_temporaries) return;
  for (const auto& [slot, cell] : code_->values.temporaries)
    frame_->write(slot, lane_, state_.cells[cell]);
}

LaneRunner::Outcome LaneRunner::serve(Wave& wave, const Step& step, Tally& tally) {
  if (step.op == Op::call) return call(wave, step, tally);
  if (!always_goes_on(step.op, wave.core->kernel().traits)) return Outcome::not_run;
  if (!open_window(wave, step)) ++tally.interpreted;
  return interpret(wave, step);
}

LaneRunner::Outcome LaneRunner::interpret(Wave& wave, const Step& step) {
  for (size_t at = 0; at < step.operand_count; ++at) {
    const Slot operand = step.operands()[at];
    if (!operand.is_constant()) frame_->write(operand, lane_, operand_cell(step, at));
  }
  CallFrame* const own = std::exchange(wave.frame, frame_);
  run_step_of_few_lanes(wave, step);
  wave.frame = own;
  u64 unset = 0;
  for (size_t at = 0; at < step.result_count; ++at) {
    result_cell(step, at) = frame_->read(step.results()[at], lane_);
    unset |= frame_->unset_lanes(step.results()[at]);
  }
  return has_lane(unset, lane_) ? Outcome::gave_unset_value : Outcome::done;
}

LaneRunner::Outcome LaneRunner::call(Wave& wave, const Step& step, Tally& tally) {
  constexpr u64 most_trips = 1 << 12;
  LaneRunner* callee = runner_for(wave, *step.callee);
  if (callee == nullptr) return Outcome::not_run;
  const std::vector<u32>& parameters = callee->code_->values.parameters;
  for (size_t at = 0; at < parameters.size(); ++at)
    callee->state_.cells[parameters[at]] = operand_cell(step, 1 + at);
  callee->lane_ = lane_;
  callee->trips_left() = most_trips;
  const Step* stop = callee->run(wave, step.callee->first);
  for (; stop->op != Op::leave; stop = callee->run(wave, stop->next())) {
    if (callee->trips_left() == 0 || callee->serve(wave, *stop, tally) != Outcome::done)
      return Outcome::not_run;
  }
  for (size_t at = 0; at < step.result_count; ++at)
    result_cell(step, at) = callee->operand_cell(*stop, at);
  tally.in_callees += step.callee->steps().size();
  return Outcome::done;
}

LaneRunner* LaneRunner::runner_for(const Wave& wave, const LaneRoutine& callee) {
  for (const auto& known : std::span(callees_).first(callees_in_use_)) {
    if (known->callee_ == &callee) return known.get();
  }
  const NativeCode* code = code_for(wave, callee);
  if (code == nullptr) return nullptr;
  if (callees_in_use_ == callees_.size()) callees_.push_back(std::make_unique<LaneRunner>());
  LaneRunner& runner = *callees_[callees_in_use_++];
  runner.callee_ = &callee;
  runner.callees_frame_.start(callee.function, wave.core->kernel().constants(), 0);
  runner.begin(*code, runner.callees_frame_);
  return &runner;
}

bool LaneRunner::open_window(Wave& wave, const Step& step) {
  const u32 number = code_->window_of(step);
  if (number == NativeCode::no_window || opened_[number].is_hopeless) return false;
  MemoryWindow& window = state_.windows[number];
  const u64 address = operand_cell(step, 0);
  if (address - window.first_address < window.addresses) return false;
  const Site& site = wave.core->kernel().sites[step.site];
  const auto bytes = static_cast<u32>(site.bytes * step.elements());
  const auto offset = static_cast<u64>(step.immediate);
  const QuietMemory memory = find_quiet_memory(wave, address + offset, step.op == Op::store);
  const bool is_private = memory.origins != nullptr;
  if (memory.bytes < bytes || bytes > all_set.size() || memory.address % site.alignment != 0 ||
      (is_private && !code_->has_private_memory)) {
    opened_[number].is_hopeless = true;
    return false;
  }
  window = {.first_address = memory.address - offset,
            .addresses = memory.bytes - bytes + 1,
            .origins_mask = is_private ? ~u64{0} : 0,
            .unset_bytes = memory.unset_bytes};
  const bool is_first = std::exchange(opened_[number], {memory, step.site, bytes}).bytes == 0;
  move_window(number);
  return is_first;
}

void LaneRunner::move_window(size_t number) {
  const QuietMemory& memory = opened_[number].memory;
  const u64 own = u64{lane_} * memory.lane_bytes;
  state_.windows[number].data = memory.data + own;
  state_.windows[number].origins =
      memory.origins != nullptr ? memory.origins + own : all_set.data();
}

void LaneRunner::hand_over_log(const Wave& wave) {
  for (const auto [window, offset] : std::span(state_.log).first(std::exchange(state_.logged, 0))) {
    const Opened& opened = opened_[window];
    if (opened.memory.position != 0)
      wave.core->detectors.on_quiet_read(opened.site, opened.memory.position + offset,
                                         opened.bytes);
  }
}

}  // namespace lockstep::checker

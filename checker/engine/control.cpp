// Jumps, branches, calls and barriers.

#include <algorithm>

#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"

namespace lockstep::checker {
namespace {

[[gnu::noinline]] const Step* after_several_trips(Wave& wave, const Step* target) {
  if (wave.trips_left == 0) return wave.end_slice(target);
  return target->loop != nullptr ? wave.core->lane_by_lane.go_round(wave, *target->loop)
                                 : wave.go_to(target);
}

const Step* jump_to(Wave& wave, const Step& from, const Step* target) {
  if (target <= &from && --wave.trips_left % LaneByLane::trips_between_looks == 0)
    return after_several_trips(wave, target);
  return wave.go_to(target);
}

const Step* run_jump(Wave& wave, const Step& step) { return jump_to(wave, step, step.targets[0]); }

const Step* run_straight_arms(Wave& wave, const Step& branch, u64 taken) {
  const u64 lanes = wave.active;
  const auto run_arm = [&](const Step* step, u64 own) {
    wave.active = own;
    wave.idle = wave.living & ~own;
    while (step != branch.join && step->op != Op::jump) step = run_one_step(wave, *step);
  };
  run_arm(branch.targets[0], taken);
  run_arm(branch.targets[1], lanes & ~taken);
  wave.active = lanes;
  wave.idle = wave.living & ~lanes;
  return wave.go_to(branch.join);
}

const Step* run_branch(Wave& wave, const Step& step) {
  if ((wave.frame->unset_lanes(step.a) & wave.active) != 0) branch_on_unset(wave, step);
  const u64 taken = wave.frame->flags(step.a) & wave.active;
  if (taken == wave.active) return jump_to(wave, step, step.targets[0]);
  if (taken == 0) return jump_to(wave, step, step.targets[1]);
  if (step.join != nullptr && step.join <= wave.next_join)
    return run_straight_arms(wave, step, taken);
  const size_t earlier = step.targets[0] <= step.targets[1] ? 0 : 1;
  wave.split_off(earlier == 0 ? wave.active & ~taken : taken, step.targets[1 - earlier]);
  return jump_to(wave, step, step.targets[earlier]);
}

/// A pure function gets its arguments as if they were set, and its results are spoilt instead.
void hide_unset_arguments(CallFrame& frame) {
  for (const Slot parameter : frame.function->parameters) {
    const u64 lanes = frame.unset_lanes(parameter);
    if (lanes == 0) continue;
    frame.spoilt_lanes |= lanes;
    frame.spoilt_by =
        (frame.unset_at(parameter, first_lane(lanes)).origin & source_bits) | was_computed;
    frame.make_set(parameter, lanes);
  }
}

const Step* run_call(Wave& wave, const Step& step) {
  CallFrame& caller = *wave.frame;
  Core& core = *wave.core;
  const u64* addresses = caller.at<u64>(step.a);
  const u64 address = addresses[first_lane(wave.active)];
  const PreparedFunction* callee = core.kernel().function_at_address(address);
  // A call by name has the right type, unless its declaration was wrong.
  const bool is_plain = step.a.is_constant() && callee != nullptr &&
                        step.operand_count == callee->parameters.size() + 1 &&
                        step.result_count <= callee->result_widths.size();
  if (!is_plain) {
    require_set(wave, step, step.a, wave.active, Use::address);
    u64 elsewhere = 0;
    for_each_lane(wave.active,
                  [&](u32 lane) { elsewhere |= u64{addresses[lane] != address} << lane; });
    if (elsewhere != 0) wave.split_off(elsewhere, &step);
    if (callee == nullptr || callee == core.kernel().body || !callee->suits(step)) {
      core.detectors.on_trap(wave, step.site,
                             address == 0        ? "it calls through a null pointer"
                             : callee == nullptr ? "it calls through a pointer to no function"
                                                 : "it calls a function of another type");
    }
  }
  constexpr u32 deepest = 4096;
  const u64 first_variable = caller.first_variable + caller.function->variables.size();
  if (caller.depth == deepest ||
      first_variable + callee->variables.size() > most_variables(Zone::own))
    core.detectors.on_trap(wave, step.site, "its calls nest too deeply for its stack");
  CallFrame& frame = core.take_frame(*callee, wave.active);
  frame.caller = &caller;
  frame.call = &step;
  frame.depth = caller.depth + 1;
  frame.first_variable = first_variable;
  for (size_t at = 0; at < callee->parameters.size(); ++at)
    frame.copy_from(caller, step.operands()[at + 1], callee->parameters[at], wave.active);
  if (callee->is_pure && frame.has_unset()) hide_unset_arguments(frame);
  wave.run_in(frame, wave.active);
  return --wave.trips_left == 0 ? wave.pause(callee->steps.data()) : callee->steps.data();
}

const Step* run_leave(Wave& wave, const Step& step) {
  CallFrame& frame = *wave.frame;
  CallFrame* caller = frame.caller;
  const u64 lanes = wave.active;
  if (caller == nullptr) {
    if (!settle(wave)) return wave.pause(&step);
    wave.living &= ~lanes;
    wave.core->detectors.on_progress();
  } else {
    for (size_t at = 0; at < frame.call->result_count; ++at) {
      const Slot result = frame.call->results()[at];
      caller->copy_from(frame, step.operands()[at], result, lanes);
      for_each_lane(frame.spoilt_lanes & lanes, [&](u32 lane) {
        caller->make_unset(result, lane, {all_bits(result.width()), frame.spoilt_by});
      });
    }
  }
  if ((frame.living &= ~lanes) == 0) wave.core->give_back(frame);
  if (caller == nullptr) return wave.take_next_path();
  wave.run_in(*caller, lanes);
  return wave.paths.empty() ? frame.call->next()
                            : wave.wait(frame.call->next(), Path::State::ready);
}

u32 first_value(const Wave& wave, Slot slot) {
  return wave.frame->at<u32>(slot)[first_lane(wave.active)];
}

const Step* run_barrier(Wave& wave, const Step& step) {
  if (!settle(wave)) return wave.pause(&step);
  wave.group->barrier_spaces &= first_value(wave, step.a);
  return wave.wait(&step, Path::State::at_barrier);
}

const Step* run_fence(Wave& wave, const Step& step) {
  if (!settle(wave)) return wave.pause(&step);
  wave.core->detectors.on_fence(wave, step.site, first_value(wave, step.a),
                                first_value(wave, step.b),
                                static_cast<Scope>(first_value(wave, step.c)));
  return step.next();
}

const Step* run_pause(Wave& wave, const Step& step) {
  return wave.pause(settle(wave) ? step.next() : &step);
}

}  // namespace

Handlers handler_for(const Step& step, const Site& site) {
  switch (step.op) {
    case Op::spoil:
      return run_spoil;
    case Op::load:
    case Op::store:
      return load_or_store_handler(step.op, site);
    case Op::atomic:
      return run_atomic;
    case Op::wave:
      return run_wave_operation;
    case Op::barrier:
      return run_barrier;
    case Op::fence:
      return run_fence;
    case Op::pause:
      return run_pause;
    case Op::copies:
      return run_copy_step;
    case Op::call:
      return run_call;
    case Op::jump:
      return run_jump;
    case Op::branch:
      return run_branch;
    case Op::leave:
      return run_leave;
    default:
      return is_arithmetic(step.op) ? arithmetic_handler(step) : service_handler(step);
  }
}

}  // namespace lockstep::checker

// The functions that carry out steps, by the files that have them.
#pragma once

#include "checker/analyses/unset_values.hpp"
#include "checker/engine/wave.hpp"

namespace lockstep::checker {

struct Access;

// control.cpp, which also has jumps, calls and barriers.
Handlers handler_for(const Step& step, const Site& site);

// arithmetic.cpp: the common kinds, as vector loops.
Handlers arithmetic_handler(const Step& step);
/// Sets a result to one value, or to the lanes' own, which start at `values`.
void set_words(Wave& wave, const Step& step, u32 value);
void set_words(Wave& wave, const Step& step, const u32* values);

// rare_arithmetic.cpp: the rest, a lane at a time.
[[gnu::noinline]] const Step* run_rare_arithmetic(Wave& wave, const Step& step);
u64 compute_special(Special which, Type type, const std::array<u64, 4>& operands);
double as_float(u64 bits, Type type);
u64 float_bits(double value, Type type);

// loads_and_stores.cpp
Handler load_or_store_handler(Op op, const Site& site);

// atomics.cpp
const Step* run_atomic(Wave& wave, const Step& step);
/// Lets the wave's delayed atomic take effect, if it has one. Returns false if the wave must first
/// pause, and then try the same step again.
bool settle(Wave& wave);
/// Likewise, at once, if it is to an address in this range.
void settle_before_access(Wave& wave, u64 lowest, u64 highest);
/// Whether this atomic or volatile read looks for a change that another work-item will make.
bool is_poll(const Wave& wave, const Step& step);
/// After an atomic or volatile access, other waves often run.
const Step* take_turns(Wave& wave, const Step& step, bool reads, bool changed);

// copies_in_flight.cpp
const Step* run_copy_step(Wave& wave, const Step& step);
/// After a store that these lanes made for an asynchronous copy.
void send_in_flight(Wave& wave, const Access& access, u64 lanes);

// wave_operations.cpp
const Step* run_wave_operation(Wave& wave, const Step& step);
/// Carries out each operation with a mask whose lanes have all arrived, on whichever paths.
void hold_meetings(Wave& wave);
/// For when no more lanes can arrive. Carries out one operation with the lanes that are there.
void force_meeting(Wave& wave);

// services.cpp: positions, checks, `printf` and `malloc`.
Handler service_handler(const Step& step);
/// Of a step that `is_fixed_for_lane`.
u64 fixed_result(const Wave& wave, const Step& step, u32 lane);

// unset_flow.cpp
/// Runs a step in a frame that holds unset values.
const Step* run_with_unset(Wave& wave, const Step& step);
/// Reports the use if the value is unset in one of these lanes.
void require_set(Wave& wave, const Step& step, Slot value, u64 lanes, Use use);
/// Before a branch whose condition is unset in some active lane.
void branch_on_unset(Wave& wave, const Step& step);
/// Makes what the arms assigned unset, for those of the lanes that are now at the end of a choice.
void close_choices(Wave& wave, CallFrame& frame, const Step* at, u64 lanes);
const Step* run_spoil(Wave& wave, const Step& step);

inline const Step* run_one_step(Wave& wave, const Step& step) {
  return wave.frame->has_unset() ? run_with_unset(wave, step) : step.run.of_any_lanes(wave, step);
}

/// The same, but quicker where the wave has one lane left to run, and a little slower elsewhere.
inline const Step* run_step_of_few_lanes(Wave& wave, const Step& step) {
  const bool is_plain = is_one_lane(wave.active) && !wave.frame->has_unset();
  return is_plain ? step.run.of_one_lane(wave, step) : run_one_step(wave, step);
}

}  // namespace lockstep::checker

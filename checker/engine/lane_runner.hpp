// Runs one lane at a time through a routine's native code (native/native_code.hpp).
//
// How it works. The lane's registers are copied out of its frame, and back at the end. A step at
// which the code stops goes through the interpreter and its analyses as usual. A load or store then
// gets a window on its memory, if no analysis would have anything to say of it: a private variable,
// or a buffer that is set and that the launch cannot write. A call of a pure function goes to a
// runner of its own. If that meets anything unusual, the interpreter makes the call afresh, since
// nothing of it has had an effect.
#pragma once

#include "checker/engine/access.hpp"
#include "checker/native/native_code.hpp"

namespace lockstep::checker {

class LaneRunner {
 public:
  /// What became of a step at which the code stopped.
  enum class Outcome : u8 { done, gave_unset_value, not_run };
  /// Counts steps, so that the caller can tell whether native code pays.
  struct Tally {
    u64 interpreted = 0;
    u64 in_callees = 0;
  };

  /// Null if the routine has none.
  static const NativeCode* code_for(const Wave& wave, const LaneRoutine& routine);

  /// Before the first of the lanes that run this code in this frame.
  void begin(const NativeCode& code, CallFrame& frame);
  /// Also makes the lane the wave's only active one.
  void load_lane(Wave& wave, u32 lane);
  /// Returns the step at which the code stopped, which has not run.
  const Step* run(Wave& wave, const Step* from) {
    const Step* stop = code_->run(state_, from);
    if (state_.logged != 0) hand_over_log(wave);
    return stop;
  }
  Outcome serve(Wave& wave, const Step& step, Tally& tally);
  /// The temporaries matter only within a block.
  void store_lane(bool with_temporaries) const;

  u64& trips_left() { return state_.trips_left; }

 private:
  struct Opened {
    QuietMemory memory = {};
    u32 site = 0;
    u32 bytes = 0;             ///< of one access. 0 until the step has had a window
    bool is_hopeless = false;  ///< its memory is watched
  };

  u64& operand_cell(const Step& step, size_t position) {
    return state_.cells[code_->values.operand_of(step, position).cell];
  }
  u64& result_cell(const Step& step, size_t position) {
    return state_.cells[code_->values.result_of(step, position).cell];
  }
  Outcome interpret(Wave& wave, const Step& step);
  Outcome call(Wave& wave, const Step& step, Tally& tally);
  LaneRunner* runner_for(const Wave& wave, const LaneRoutine& callee);
  /// Returns whether this was the step's first window.
  bool open_window(Wave& wave, const Step& step);
  void move_window(size_t number);
  void hand_over_log(const Wave& wave);

  const NativeCode* code_ = nullptr;
  CallFrame* frame_ = nullptr;
  u32 lane_ = 0;
  LaneState state_;
  std::array<Opened, LaneState::most_windows> opened_;
  std::vector<std::unique_ptr<LaneRunner>> callees_;
  size_t callees_in_use_ = 0;
  const LaneRoutine* callee_ = nullptr;  ///< that this runner stands for, if it is one of those
  CallFrame callees_frame_;              ///< then, for the steps that are interpreted
};

}  // namespace lockstep::checker

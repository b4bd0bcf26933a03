// Runs a loop as native code, one lane after another, once few lanes are left in it. A step of the
// interpreter costs as much for one lane as for all.
//
// How it works. Lanes are separate actors for every rule, so where they do not meet they may run in
// any order. A lane's registers are copied out of its frame, its code runs
// (native/native_loop.hpp), and they are copied back. Each step at which the code stops goes
// through the interpreter and its analyses as usual. A load or store then gets a window on its
// memory, if no analysis would have anything to say of it: a private variable, or a buffer that is
// set and that the launch cannot write. Where stops are frequent, the lanes are quicker together,
// and go back to the interpreter.
//
// Each choice depends only on the wave's own course, so a seed gives one schedule on any number of
// cores.
#pragma once

#include "checker/engine/wave.hpp"
#include "checker/native/native_loop.hpp"

namespace lockstep::checker {

class LaneByLane {
 public:
  /// Lanes have jumped back this often before the first look, and between looks.
  static constexpr u32 trips_between_looks = 8;

  /// `watches_steps`: every step of this turn must go through the interpreter.
  void begin_turn(bool watches_steps) {
    is_off_ = watches_steps;
    given_up_ = nullptr;
  }
  /// The active lanes are jumping back to the start of this loop. Returns the wave's next step.
  const Step* go_round(Wave& wave, const StepLoop& loop);

 private:
  /// Where a window lies for lane 0.
  struct Opened {
    bool was_tried = false;
    bool is_hopeless = false;
    u32 lane_bytes = 0;
    std::byte* data = nullptr;
    const u8* origins = nullptr;
  };

  [[nodiscard]] bool is_worth_running(const Wave& wave, const StepLoop& loop) const;
  [[nodiscard]] bool take_lanes(Wave& wave);
  const Step* run_lanes(Wave& wave);
  /// Returns where the lane stands afterwards.
  const Step* run_lane(Wave& wave, u32 lane, const Step* from);
  void load_lane(Wave& wave, u32 lane);
  /// Returns whether its results are set.
  bool interpret(Wave& wave, u32 lane, const Step& step);
  /// Returns whether this was the first window of the step.
  bool open_window(Wave& wave, u32 lane, const Step& step);
  void move_window(size_t number, u32 lane);

  bool is_off_ = false;
  const StepLoop* given_up_ = nullptr;  ///< in this turn, and with it the loops around it

  // Of the run that is going on.
  const StepLoop* loop_ = nullptr;
  const NativeLoop* code_ = nullptr;
  std::vector<Path> starts_;
  u32 lanes_ = 0;
  u64 trips_ = 0;
  u64 slow_steps_ = 0;
  bool is_within_block_ = false;  ///< where the last lane stands
  LaneState state_;
  std::array<Opened, LaneState::most_windows> opened_;
};

}  // namespace lockstep::checker

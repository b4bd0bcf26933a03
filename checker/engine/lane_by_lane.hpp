// Runs a loop as native code, one lane after another, once few lanes are left in it. A step of the
// interpreter costs as much for one lane as for all.
//
// How it works. Lanes are separate actors for every rule, so where they do not meet they may run in
// any order. Every few trips a wave counts the lanes in its loop. If they are few, each in turn
// runs the rest of that loop, or of the outermost around it that has few (lane_runner.hpp). Where
// the code often stops for the interpreter, the lanes are quicker together, and go back to it.
//
// Each choice depends only on the wave's own course, so a seed gives one schedule on any number of
// cores.
#pragma once

#include "checker/engine/lane_runner.hpp"

namespace lockstep::checker {

class LaneByLane {
 public:
  /// Lanes have jumped back this often before the first look, and between looks.
  static constexpr u32 trips_between_looks = 8;

  /// `watches_steps`: every step of this turn must go through the interpreter.
  void begin_turn(bool watches_steps) {
    is_off_ = watches_steps;
    given_up_ = nullptr;
    looks_ = lanes_seen_ = 0;
    native_steps_ = 0;
  }
  /// Whether the turn has taken as long as many others.
  [[nodiscard]] bool was_turn_long() const { return native_steps_ > 1 << 20; }
  /// The active lanes are jumping back to the start of this loop. Returns the wave's next step.
  const Step* go_round(Wave& wave, const LaneRoutine& loop);

 private:
  /// The outermost that is worth running a lane at a time, or null.
  [[nodiscard]] const LaneRoutine* choose_loop(const Wave& wave,
                                               const LaneRoutine& innermost) const;
  [[nodiscard]] bool take_lanes(Wave& wave, const LaneValues& values);
  const Step* run_lanes(Wave& wave);
  /// Returns where the lane stands afterwards.
  const Step* run_lane(Wave& wave, u32 lane, const Step* from);
  [[nodiscard]] bool still_pays(u64 trips) const;

  // Of the wave's turn.
  bool is_off_ = false;
  u64 native_steps_ = 0;
  u32 looks_ = 0;
  u32 lanes_seen_ = 0;                     ///< that were active at those
  const LaneRoutine* given_up_ = nullptr;  ///< and with it the loops around it

  // Of the run that is going on.
  const LaneRoutine* loop_ = nullptr;
  std::vector<Path> starts_;
  u64 lanes_ = 0;
  u64 most_trips_ = 0;
  u64 trips_ = 0;  ///< of the lanes that have ended
  LaneRunner::Tally tally_;
  bool is_within_block_ = false;  ///< where the latest lane stands
  LaneRunner runner_;
};

}  // namespace lockstep::checker

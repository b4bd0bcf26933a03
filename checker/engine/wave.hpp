// A wave, and the paths that its lanes take.
//
// How it works. The lanes that are at one step of one call form a path, and one path runs at a
// time. A branch that its lanes take differently splits it. The path that is furthest behind runs
// next (prepare/flow_graph.hpp), and paths that come to the same step are merged. So lanes are
// together again where a GPU's would be. A path that keeps polling memory gives way, and the others
// are then ahead of it, wherever they go.
#pragma once

#include "checker/engine/call_frame.hpp"

namespace lockstep::checker {

class Core;
struct WorkGroup;

struct Path {
  enum class State : u8 {
    ready,
    gave_way,
    awaits_lanes_behind,  ///< at a wave operation with no mask
    awaits_named_lanes,   ///< at one with a mask
    at_barrier,
  };

  const Step* step;
  CallFrame* frame;
  u64 lanes;
  State state;
  bool is_ahead;
};

/// An atomic that was issued and has not taken effect.
struct DelayedAtomic {
  const Step* step = nullptr;  ///< null if there is none
  u64 lanes = 0;
  bool is_overtaken = false;
  u64 lowest = 0;  ///< of its addresses
  u64 highest = 0;
  std::array<u64, most_lanes + 1> addresses = {};
  std::array<u64, most_lanes> operands = {};
};

/// One store of an asynchronous copy that has not been waited for.
struct CopyInFlight {
  u64 lanes;
  u32 site;
  u32 bytes;
  i32 commits = 0;  ///< by its lanes since
  u32 event = 0;
  std::array<u64, most_lanes + 1> addresses = {};
};

/// Lanes that took a branch on an unset value, and have not come to where its arms join.
struct OpenChoice {
  const ChoiceEffect* effect;
  const CallFrame* frame;
  u64 lanes;
  Origin origin;
};

struct Wave {
  /// Goes to a step of the same function.
  const Step* go_to(const Step* target) {
    return target < next_join ? target : change_path_at(target);
  }
  /// Leaves some of the active lanes at a step of the same function, to run later.
  void split_off(u64 lanes, const Step* at, Path::State state = Path::State::ready);
  /// Likewise for lanes that are in no path, which join one that is ready there. The wave must then
  /// take its next path.
  void set_aside(u64 lanes, const Step* at);
  /// Sets the active lanes aside, and returns the step of the path that runs next. Null if no path
  /// can run.
  const Step* wait(const Step* at, Path::State state);
  /// For when no lane is active.
  const Step* take_next_path();
  /// Ends the wave's turn. The same path goes on at its next.
  const Step* pause(const Step* at) {
    step = at;
    return nullptr;
  }
  /// After the active lanes have looked for a change in memory and found none.
  const Step* after_poll(const Step* at, u32 patience);
  /// Ends a turn that has lasted long.
  const Step* end_slice(const Step* at);
  /// Whether lanes that are not active would reach this step of the active ones, given time.
  [[nodiscard]] bool has_lanes_behind(const Step* at) const;
  void run_in(CallFrame& called, u64 lanes);
  /// The lanes that wait at a barrier go past it.
  void pass_barrier();

  [[nodiscard]] u32 item(u32 lane) const { return first_item + lane; }

  // The path that runs.
  CallFrame* frame = nullptr;
  u64 active = 0;
  u64 idle = 0;                     ///< the other lanes that live
  const Step* next_join = nullptr;  ///< the earliest step at which another path may be met
  u32 trips_left = 0;               ///< of loops, before the turn ends
  bool is_ahead = false;
  const Step* step = nullptr;  ///< where it goes on at the next turn. Null if no path can

  Core* core = nullptr;
  WorkGroup* group = nullptr;
  u32 number = 0;
  u32 first_item = 0;
  u64 existing = 0;
  u64 living = 0;
  std::vector<Path> paths;  ///< the others
  std::vector<OpenChoice> choices;

  bool has_polled = false;  ///< in this turn
  u32 polls = 0;            ///< by the running path, since it last changed memory
  u64 last_polled = 0;      ///< address
  /// What a path was polling when it gave way.
  u64 awaited_address = 0;
  u32 awaited_site = 0;
  bool must_go_on = false;  ///< without the lanes that are behind
  u32 turns_to_sleep = 0;
  u64 copying_lanes = 0;  ///< whose stores are an asynchronous copy's
  u32 events = 0;         ///< that OpenCL's copies have been given
  std::vector<CopyInFlight> copies;
  DelayedAtomic delayed;
  std::vector<std::vector<u64>> printed;  ///< by lane, the arguments so far of a `printf`

 private:
  const Step* change_path_at(const Step* target);
  [[nodiscard]] bool can_run(const Path& path) const;

  /// All are ready, in one call, and in order, with the earliest last. That is the usual case.
  bool are_paths_plain_ = true;
};

/// One resident group: its waves and its shared memory.
struct WorkGroup {
  size_t slot = 0;  ///< among the resident groups
  u64 turn = 0;     ///< its place in the GroupOrder
  u64 number = 0;
  std::array<u32, 3> id = {};
  u64 items = 0;
  double started = 0;  ///< seconds into the launch
  u8 poison = 0;
  unsigned barrier_spaces = 0;
  std::span<Wave> waves;
  std::vector<Wave*> ready;
  std::vector<std::byte> shared;
  std::vector<u8> shared_origins;  ///< of each byte
  std::vector<u64> unset_in_part;  ///< the count of such bytes
};

}  // namespace lockstep::checker

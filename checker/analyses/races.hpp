// The race detector.
//
// How it works. Two accesses race if they overlap, one writes, and neither happens before the other
// (ordering.hpp). The verdict therefore does not depend on which ran first. As in FastTrack
// (Flanagan and Freund, 2009), a word's shadow holds no vector clocks. It holds a short list of
// past accesses, each stamped with its work-item and time. A new access is compared with each of
// them, and replaces those of its own kind that happen before it: whatever would race with one of
// those would race with the new one too. The lanes of one step are compared like any others.
//
// That is races.cpp. Three short cuts in race_short_cuts.cpp spare most accesses from it, and
// change no verdict:
// - Lanes whose addresses advance evenly are remembered as one run (shadow.hpp). So is one
//   work-item's way through an array.
// - A word that enough work-items have only read, or only used atomically, is saturated.
// - Reads and atomics in shared memory are only logged, until another kind of access comes near
//   them. A barrier usually comes first, and then the log is dropped.
//
// What it can miss.
// - Of the unordered accesses of one kind to a word, it keeps 3, or 16 in a kernel with a fence. A
//   later access that is ordered after all of these, but not after one that was dropped, passes.
// - Only accesses that ran are compared, so it misses a race on a path that was never taken.
// - If the shadow does not fit, `has_forgotten` says so, and the case does not pass.
//
// Where it can raise a false alarm.
// - A past write is marked as outdated as a whole. If only some of its bytes were overwritten, a
//   later write of the same value to its other bytes is a race and not a note.
// - The right to reset a counter rests on the work-item's own atomic still being in the list. Many
//   later atomics on that word can push it out.
#pragma once

#include <deque>

#include "checker/analyses/shadow.hpp"
#include "checker/analyses/wave_access.hpp"

namespace lockstep::checker {

class RaceFinder {
 public:
  struct Launch {
    std::span<const Site> sites;
    u64 shared_bytes = 0;
    bool releases = false;
    bool syncs_waves = false;
    bool keeps_each_site = false;  ///< so that a waived access never stands in for another
    bool takes_short_cuts = true;  ///< a test compares the two ways
  };
  struct Conflict {
    enum class Kind : u8 { race, same_value, seeded_swap };

    Kind kind;
    u32 lane;
    PastAccess earlier;
  };

  /// The shadow of global memory may take `most_bytes`.
  RaceFinder(u32 wave_width, u64 most_bytes)
      : ordering_(wave_width), global_(most_bytes), most_bytes_(most_bytes) {}

  void begin_launch(const Launch& launch);
  /// `turn` is unique to the group within the launch.
  void begin_group(size_t slot, u64 turn, size_t items);
  void barrier(size_t slot, unsigned spaces);
  Ordering& ordering() { return ordering_; }

  /// Records the access. Returns its conflicts, which are valid until the next call.
  std::span<const Conflict> record(const WaveAccess& access);
  [[nodiscard]] static u64 turn_of(const PastAccess& past) { return past.group - 1; }
  /// Whether an access was forgotten for lack of room, since the launch began.
  [[nodiscard]] bool has_forgotten() const {
    return has_forgotten_ || global_.used_bytes() > most_bytes_;
  }
  [[nodiscard]] u64 global_shadow_bytes() const { return global_.used_bytes(); }
  /// Whether the groups that the two have seen used global memory in a way that may be a race.
  [[nodiscard]] bool conflicts_with(const RaceFinder& other) const {
    return global_.conflicts_with(other.global_, launch_.sites);
  }

 private:
  /// No two accesses of one of the first three kinds conflict. A poll is an atomic read of global
  /// memory that a loop waits on.
  enum Kind : u8 { plain_read, relaxed_atomic, poll, other_kind };

  /// An access that is being recorded.
  struct Event {
    Shadow& shadow;
    const Site& site;
    size_t slot;
    size_t space;
    Kind kind;
    /// It happened earlier, and is known to have no conflict.
    bool is_replayed;
    PastAccess now;
    u32 lane = 0;
    bool changes = false;

    [[nodiscard]] Actor actor() const { return {slot, static_cast<u32>(now.item)}; }
  };
  struct Logged {
    Logged(const WaveAccess& made, u64 in_zones, u32 at_tick)
        : access(made), zones(in_zones), tick(at_tick) {}

    WaveAccess access;
    u64 zones;
    u32 tick;
  };
  /// One group's shared memory since its last barrier. It is cut into 64 zones.
  struct SharedMemory {
    Shadow shadow{64 << 20};
    std::array<u64, 4> zones_used = {};  ///< by Kind
    u64 zones_logged = 0;
    std::vector<Logged> log;
    bool has_shadow = false;  ///< that needs clearing
  };

  // races.cpp
  void record_lane(const WaveAccess& access, Event& event);
  void record_bytes(Event& event, u64 position, u64 bytes);
  void record_word(const Event& event, PastAccess& newest, PastAccess now);
  void push(Shadow& shadow, PastAccess& newest, PastAccess now);
  void compare(const Event& event, const PastAccess& earlier, bool has_observed);
  [[nodiscard]] bool holds_both(Scope scope, const PastAccess& earlier, Actor actor) const;
  [[nodiscard]] bool are_alike(u64 site, u64 other_site) const;
  [[nodiscard]] bool stands_for_read(const Site& write, const Site& read) const;

  // race_short_cuts.cpp
  [[nodiscard]] Kind kind_of(const Site& site, bool writes, size_t space) const;
  void forget_shared(size_t slot);
  bool defer(const WaveAccess& access, Kind kind);
  void replay_log(SharedMemory& memory, u64 zones);
  void record_now(const WaveAccess& access, u32 tick, bool is_replayed);
  static void prefetch(const WaveAccess& access, Shadow& shadow);
  void record_run(const WaveAccess& access, Event& event, u32 first, u32 count);
  bool add_run(const WaveAccess& access, const Event& event, ShadowLine& line, u32 first,
               u32 count);
  /// Returns null if there is no room.
  Shadow::Words* expand(const Event& event, ShadowLine& line);
  [[nodiscard]] bool are_distant(const PastAccess& a, const PastAccess& b, size_t space) const;
  [[nodiscard]] bool is_saturated(const Event& event, const PastAccess& newest) const;

  Ordering ordering_;
  Launch launch_;
  Shadow global_;
  u64 most_bytes_;
  std::deque<SharedMemory> shared_;  ///< by slot
  unsigned zone_shift_ = 0;
  bool may_saturate_ = false;
  std::vector<Conflict> conflicts_;
  bool has_forgotten_ = false;
};

}  // namespace lockstep::checker

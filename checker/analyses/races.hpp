// The race detector.
//
// How it works. Two accesses race if they overlap, one writes, and neither happens before the other
// (ordering.hpp). The verdict therefore does not depend on which ran first. As in FastTrack
// (Flanagan and Freund, 2009), a word's shadow holds no vector clocks. It holds a short list of
// past accesses, each stamped with its work-item and time. A new access is compared with each of
// them, and replaces those of its own kind that happen before it: whatever would race with one of
// those would race with the new one too.
//
// What it can miss.
// - Of the unordered accesses of one kind to a word, it keeps 3, or 16 in a kernel with a fence. A
//   later access that is ordered after all of these, but not after one that was dropped, passes.
// - Only accesses that ran are compared, so it misses a race on a path that was never taken.
// - If the pool for past accesses runs out, `has_forgotten` says so, and the case does not pass.
//
// Where it can raise a false alarm.
// - A past write is marked as outdated as a whole. If only some of its bytes were overwritten, a
//   later write of the same value to its other bytes is a race and not a note.
// - The right to reset a counter rests on the work-item's own atomic still being in the list. Many
//   later atomics on that word can push it out.
#pragma once

#include <span>

#include "checker/analyses/shadow.hpp"

namespace lockstep::checker {

class RaceFinder {
 public:
  /// What the newest access to each word of global memory takes, as a multiple of its size.
  static constexpr u64 shadow_factor = sizeof(PastAccess) / 4;

  struct Launch {
    std::span<const Site> sites;
    u64 groups = 0;
    u64 shared_bytes = 0;
    u64 watched_bytes = 0;  ///< of global memory
    u64 pool_bytes = 0;     ///< the most that the older accesses to global memory may take
    bool releases = false;
    bool keeps_each_site = false;  ///< so that a waived access never stands in for another
  };
  struct Event {
    Actor actor;
    u32 site;
    size_t space;
    u64 position;
    u64 bytes;
    bool writes;
    bool changes;
  };
  struct Conflict {
    enum class Kind : u8 { race, same_value, seeded_swap };

    Kind kind;
    PastAccess earlier;
  };

  explicit RaceFinder(u32 wave_width) : ordering_(wave_width) {}

  void begin_launch(const Launch& launch);
  void begin_group(size_t slot, u64 number, size_t items);
  void barrier(size_t slot, unsigned spaces);
  Ordering& ordering() { return ordering_; }

  /// Records the access. Returns its conflicts, which are valid until the next call.
  std::span<const Conflict> record(const Event& event);
  [[nodiscard]] u64 group_of(const PastAccess& past) const { return past.group - first_group_; }
  /// Whether an access was forgotten for lack of room, since the launch began.
  [[nodiscard]] bool has_forgotten() const { return has_forgotten_; }

 private:
  void record_word(const Event& event, Shadow& shadow, PastAccess& newest, PastAccess now);
  void compare(const Event& event, const PastAccess& earlier, bool has_observed);
  [[nodiscard]] bool holds_both(Scope scope, const PastAccess& earlier, Actor actor) const;
  [[nodiscard]] bool are_alike(const PastAccess& a, const PastAccess& b) const;

  Ordering ordering_;
  Launch launch_;
  Shadow global_;
  std::vector<Shadow> shared_;  ///< by slot
  u32 first_group_ = 1;
  u32 next_group_ = 1;
  std::vector<Conflict> conflicts_;
  bool has_forgotten_ = false;
};

}  // namespace lockstep::checker

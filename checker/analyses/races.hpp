#pragma once

#include <span>

#include "checker/analyses/shadow.hpp"

namespace lockstep::checker {

/// Finds accesses that conflict and that nothing orders, whichever of them happened to run first.
///
/// As in FastTrack (Flanagan and Freund, 2009), a word keeps stamps and not clocks. An access
/// replaces the like ones that it follows. Of those that are unordered, a few are kept.
class RaceFinder {
 public:
  /// What the newest access to each word of global memory takes, as a multiple of its size.
  static constexpr u64 shadow_factor = sizeof(Witness) / 4;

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
    Witness earlier;
  };

  explicit RaceFinder(u32 wave_width) : ordering_(wave_width) {}

  void begin_launch(const Launch& launch);
  void begin_group(size_t slot, u64 number, size_t items);
  void barrier(size_t slot, unsigned spaces);
  Ordering& ordering() { return ordering_; }

  /// Records the access. Returns its conflicts, which are valid until the next call.
  std::span<const Conflict> record(const Event& event);
  [[nodiscard]] u64 group_of(const Witness& witness) const { return witness.group - first_group_; }
  /// Whether an access was forgotten for lack of room, since the launch began.
  [[nodiscard]] bool has_forgotten() const { return has_forgotten_; }

 private:
  void record_word(const Event& event, Shadow& shadow, Witness& newest, Witness now);
  void compare(const Event& event, const Witness& earlier, bool has_observed);
  [[nodiscard]] bool holds_both(Scope scope, const Witness& earlier, Actor actor) const;
  [[nodiscard]] bool are_alike(const Witness& a, const Witness& b) const;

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

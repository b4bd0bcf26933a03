// Uses of values that were never set.
//
// How it works. As in MemorySanitizer, each value has a shadow, here called its taint, which the
// lowered code passes on through arithmetic, copies and shuffles. A taint is the number of an
// origin: a read of unset shared memory or of an unset private variable, an idle lane, or a
// division by zero. It is reported only where it can change a result: in an address, a store to
// global memory, an atomic, a printf, or a branch that leads to one of these.
//
// What it can miss: unset global memory, which has no shadow; the unset part of a word that is
// partly set; and a write to shared memory that a tainted branch prevented.
#pragma once

#include "checker/analyses/access.hpp"
#include "checker/analyses/reporter.hpp"

namespace lockstep::checker {

/// Remembers where unspecified values come from, and reports their use.
class UnspecifiedValues {
 public:
  explicit UnspecifiedValues(const Reporter& reporter) : reporter_(reporter) {}

  void begin_launch(const Job& job);
  Taint from_unset(const Access& read, const MemoryMap& memory);
  Taint from_idle_lane(const WorkItem& item, u32 lane);
  [[nodiscard]] bool is_from_shared(Taint taint) const {
    return taint > unset_shared && taint < origins_.size() && !origins_[taint].is_idle_lane;
  }
  /// `deed` is such as "branches on".
  [[nodiscard]] Finding diagnose(const WorkItem& item, u32 site, Taint taint,
                                 const std::string& deed) const;

 private:
  /// The first time that one site gave such a value.
  struct Origin {
    u32 site = 0;
    bool is_idle_lane = false;
    std::string example = {};
  };

  Taint add(Origin origin);

  const Reporter& reporter_;
  std::vector<Origin> origins_;  ///< by Taint
  std::vector<u8> taint_of_site_;
};

}  // namespace lockstep::checker

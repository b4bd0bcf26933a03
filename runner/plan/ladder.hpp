// The sizes and shapes that a user's kernel gets beyond a profile's own. A profile's sizes follow
// the tiles, and a kernel's structure may first change far above them.
#pragma once

#include "runner/providers/scope.hpp"

namespace lockstep {

/// The few of an implementation's rows that climb, the one to climb first in front.
std::vector<Case> rows_that_climb(const std::vector<Case>& rows);

/// `row` at ascending sizes, each a little past a power of two, and at the scope's largest.
std::vector<Case> rungs_of(const Case& row, const Scope& scope);

/// `row` in the largest groups, or in every group size of its domain, at a few sizes each.
std::vector<Case> wide_shapes_of(const Case& row, const Scope& scope);

/// Decides, rung by rung, how far one implementation climbs on one device.
class ClimbingBudget {
 public:
  /// `timeout` is for one step of a case, and a rung must stay well inside it.
  ClimbingBudget(DeviceKind device, double timeout);

  /// Forgets the rungs of the row before.
  void start_row() { rungs_.clear(); }
  [[nodiscard]] bool allows(u64 weight) const;
  void spend(u64 weight, double seconds);
  [[nodiscard]] double total() const { return total_; }

 private:
  struct Rung {
    double weight;
    double seconds;
  };

  double total_;
  double longest_rung_;
  double spent_ = 0;
  std::vector<Rung> rungs_;
};

}  // namespace lockstep

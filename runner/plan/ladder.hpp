// The sizes and shapes that a user's kernel gets beyond a profile's own. A profile's sizes follow
// the tiles, and a kernel's structure may first change far above them.
#pragma once

#include "runner/providers/scope.hpp"
#include "suites/profile.hpp"

namespace lockstep {

/// An implementation's ladders of one name share a part of the time that it may climb.
struct LadderTime {
  std::string name;
  double share;
};

struct Ladder {
  std::vector<Case> rungs;  ///< at ascending sizes
  LadderTime time;
};

/// For a few of one implementation's rows, the one to climb first in front. `named` are the values
/// of `-a`, which stay.
std::vector<Ladder> ladders_of(const std::vector<Case>& rows, const Scope& scope,
                               const std::vector<AxisList>& named);

/// `row` in the largest groups, or in every group size of its domain, at a few sizes each.
std::vector<Case> wide_shapes_of(const Case& row, const Scope& scope);

/// Decides, rung by rung, how far one implementation climbs on one device.
class ClimbingBudget {
 public:
  /// `timeout` is for one step of a case, and a rung must stay well inside it.
  ClimbingBudget(DeviceKind device, double timeout, double share = 1);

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

#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// The shapes that tuning chooses among, for one problem on one device.
class ShapeGrid {
 public:
  /// `current` is the shape that `auto` gives now.
  ShapeGrid(const Case& problem, const AxisValues& current, DeviceKind kind);

  [[nodiscard]] std::vector<Case> all() const;
  /// Every other step of each ladder, in every algorithm.
  [[nodiscard]] std::vector<Case> coarse() const;
  /// The points of its algorithm that are at most one step from this shape on each ladder.
  [[nodiscard]] std::vector<Case> around(const AxisValues& shape) const;

 private:
  struct Point {
    Case subject;
    std::array<size_t, 2> place;  ///< on the ladders of wg and items
  };

  void fill(const Case& problem, const AxisValues& current, DeviceKind kind);

  std::vector<u64> groups_;
  std::vector<u64> items_;
  std::vector<Point> points_;
  bool keeps_tile_;
};

}  // namespace lockstep

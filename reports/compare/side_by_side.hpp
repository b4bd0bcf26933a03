#pragma once

#include "reports/report.hpp"

namespace lockstep {

struct SideBySide {
  std::string text;
  std::uint64_t disagreements = 0;  ///< cases that passed on one side and failed on the other
};

/// Sets the values of `axis` (or "device") against each other, on the cases that they share.
SideBySide compare_sides(const Report& report, const std::string& axis);

}  // namespace lockstep

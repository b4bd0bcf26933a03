#pragma once

#include "reports/report.hpp"
#include "runner/tuning/shape_grid.hpp"

namespace lockstep {

/// Runs shapes of one problem, and answers those that it has time for.
struct Measurer {
  /// Quick times, with no check.
  std::function<std::vector<CaseResult>(const std::vector<Case>&)> screen;
  /// Every check, and then interleaved times.
  std::function<std::vector<CaseResult>(const std::vector<Case>&)> confirm;
  std::function<bool()> is_out_of_time;
};

struct SearchResult {
  std::optional<CaseResult> winner;  ///< has passed its checks
  double old_ns = 0;                 ///< of `auto`; 0 if that did not pass
  size_t tried = 0;
  size_t in_grid = 0;
  std::vector<CaseResult> failures;
  std::string obstacle;  ///< why there is no winner
};

enum class Coverage : u8 { climb, whole_grid };

/// Screens `auto` and a coarse grid, then climbs from the fastest shapes until their neighbours are
/// all known. The fastest are then checked and timed against `auto`, which stays unless it is
/// beaten.
SearchResult search_shapes(const Case& problem, DeviceKind kind, const Measurer& measurer,
                           Coverage coverage = Coverage::climb);

/// Screens these shapes in a random order, so that a short budget still gets a fair sample. The
/// fastest are then checked, a few at a time, until one passes.
SearchResult choose_shape(std::vector<Case> shapes, const Measurer& measurer);

}  // namespace lockstep

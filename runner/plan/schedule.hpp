#pragma once

#include "runner/plan/prepared_run.hpp"
#include "runner/workers/worker_pool.hpp"

namespace lockstep {

/// A device's share of the plan, as batches of positions in it.
struct Schedule {
  std::vector<size_t> answered;  ///< skipped or out of scope without running
  std::deque<Batch> small;       ///< untimed, and small enough to run side by side
  std::deque<Batch> large;       ///< untimed
  std::deque<Batch> timed;       ///< variants of one problem, timed against each other
  std::map<u32, Batch> ladders;  ///< each one's rungs, ascending
  size_t cases = 0;
};

Schedule make_schedule(const PreparedRun& run, const Target& target);

}  // namespace lockstep

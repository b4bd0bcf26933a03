#pragma once

#include "primitives/tuning/tuning_table.hpp"
#include "runner/tuning/search.hpp"
#include "runner/workers/device_list.hpp"
#include "runner/workers/worker_pool.hpp"
#include "suites/suite_jobs.hpp"

namespace lockstep {

struct TuningProblem {
  Case subject;  ///< with `auto` for its shape
  std::string type;
  const SizeClass* size;

  [[nodiscard]] std::string name() const {
    return job_of<Tunable>(find_suite(subject.suite)).tuned_as(subject);
  }
};

/// Each suite's first type comes first, so that a short budget goes to the commonest cases. `axes`
/// may narrow `type`, give `n`, and set opt-in axes. Throws a UsageError for any other.
std::vector<TuningProblem> tuning_problems(const std::vector<std::string>& suites,
                                           const std::vector<std::string>& axes);

/// Searches on one device, through workers that last from one problem to the next.
class Tuner {
 public:
  Tuner(const DeviceEntry& device, double timeout, const WorkerSetup& setup = {});

  /// After `seconds` it screens no more shapes, and checks the best so far.
  SearchResult tune(const Case& problem, double seconds, Coverage coverage);
  /// The same, among these shapes of one problem.
  SearchResult choose(const std::vector<Case>& shapes, double seconds);
  /// The shape of `auto`, without timing it. Empty if that cannot be built.
  AxisValues current_shape(const Case& problem);

 private:
  std::vector<CaseResult> screen(const std::vector<Case>& cases,
                                 const std::function<bool()>& is_out_of_time);

  Measurer measurer_for(double seconds);

  DeviceEntry device_;
  WorkerPool timer_;
  WorkerPool builders_;
  size_t most_builders_;
};

}  // namespace lockstep

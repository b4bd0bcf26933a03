#pragma once

#include "runner/execution/case_run.hpp"
#include "runner/execution/screener.hpp"
#include "runner/execution/timer.hpp"
#include "runner/providers/provider.hpp"
#include "runner/workers/protocol.hpp"

namespace lockstep {

using Providers = std::vector<std::unique_ptr<Provider>>;

/// Carries out jobs on one device, and turns whatever happens into results.
class Executor {
 public:
  struct Listener {
    std::function<void(size_t position)> on_step;
    std::function<void(size_t position, const CaseResult&)> on_result;
  };

  Executor(Device& device, const Providers& providers, WorkerSetup setup, Listener listener);

  /// Stops early, leaving cases unanswered, if the process becomes unfit or its memory fills.
  void run(const Job& job);
  /// False once the device has failed, or a kernel has written where it should not.
  [[nodiscard]] bool is_fit() const { return is_fit_; }

 private:
  struct Variant {
    size_t position;
    Case subject;
    CaseResult result;
    std::optional<CaseRun> run = {};
  };

  [[nodiscard]] const Provider& provider_for(const Case& subject) const;
  DataSource source_for(const Case& subject);
  /// For a contract with no reference. The case then has outputs to agree with, even if it is run
  /// alone, as in a replay or a shard.
  void run_usual_shape_first(const Case& subject, size_t position);
  /// Whether the case passed.
  bool check(const Job& job, Variant& variant, std::optional<GuardedBuffers>& buffers);
  void time(const Job& job, std::list<Variant>& variants);
  /// Variants that are timed together each hold their scratch until all are done.
  [[nodiscard]] bool has_room_after(const std::list<Variant>& held) const;
  void measure_ceiling(const Job& job);
  /// Calls `step`, and records in the result any error that it throws.
  void attempt(Variant& variant, const std::function<void()>& step);

  Device& device_;
  const Providers& providers_;
  WorkerSetup setup_;
  Listener listener_;
  TrialCache trials_;
  Timer timer_;
  Screener screener_;
  HostArrays arrays_;
  size_t position_ = 0;  ///< of the case that is running
  bool is_fit_ = true;
};

/// A result that names its case, and so far says that it passed.
CaseResult blank_result(const Case& subject, const std::string& device);

}  // namespace lockstep

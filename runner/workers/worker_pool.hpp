#pragma once

#include <deque>
#include <list>

#include "reports/report.hpp"
#include "runner/workers/worker_process.hpp"
#include "support/stopwatch.hpp"

namespace lockstep {

/// Cases that go to one worker together, as the caller's own numbers for them.
using Batch = std::vector<size_t>;

/// Long-lived workers on one device. A crash or a hang becomes the result of the case that was
/// running, and a fresh worker takes the rest.
class WorkerPool {
 public:
  struct Client {
    std::function<std::string(size_t number)> id_of;
    std::function<void(size_t number, CaseResult)> on_result;
    std::function<void()> on_idle = [] {};
  };

  /// `timeout` is in seconds, for any one step of a case: a build, a run or a check.
  WorkerPool(WorkerSetup setup, double timeout) : setup_(std::move(setup)), timeout_(timeout) {}

  /// Answers every case of every batch once. Each job is `pattern` with a batch's ids.
  void run(const Job& pattern, std::deque<Batch> batches, size_t most_workers,
           const Client& client);
  CaseResult run_one(const Job& pattern, const std::string& id);
  void set_timeout(double timeout) { timeout_ = timeout; }

 private:
  struct Worker {
    explicit Worker(const WorkerSetup& setup) : process(setup) {}
    ~Worker() {
      if (!batch.empty()) process.reap();
    }

    WorkerProcess process;
    bool is_ready = false;
    Batch batch;  ///< empty while idle
    std::vector<bool> is_answered;
    size_t position = 0;
    Stopwatch since_step;
  };

  void hand_out(const Job& pattern, size_t most_workers, const Client& client);
  /// Each returns whether the worker can still be used.
  bool attend(Worker& worker, bool has_input, const Client& client);
  bool handle(Worker& worker, const std::string& line, const Client& client);
  void blame(Worker& worker, const Finding& found, const Client& client);
  void end_batch(Worker& worker);

  WorkerSetup setup_;
  double timeout_;
  std::list<Worker> workers_;
  std::deque<Batch> waiting_;
};

}  // namespace lockstep

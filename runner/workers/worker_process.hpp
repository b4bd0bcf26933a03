#pragma once

#include "runner/workers/protocol.hpp"
#include "support/process.hpp"

namespace lockstep {

/// The parent's end of a worker, which is this program started again by exec.
class WorkerProcess {
 public:
  explicit WorkerProcess(const WorkerSetup& setup);
  /// Gives an idle worker a moment to leave by itself, which profilers and sanitizers need.
  ~WorkerProcess();

  /// Waits until the worker is ready, or throws what stopped it.
  Greeting await_greeting();
  /// A worker that has died shows as the end of its stream.
  void send(const Job& job) { send_line(socket_.get(), encode(job)); }

  [[nodiscard]] int socket() const { return socket_.get(); }
  LineReader& reader() { return reader_; }
  /// What it has printed since the last call.
  std::string take_output();
  /// Ends it, and says how it ended, such as "SIGSEGV".
  std::string reap();

 private:
  /// Its $TMPDIR. A worker is often killed, and cannot clear up after itself.
  std::optional<TemporaryDirectory> temporary_;
  Descriptor socket_;
  LineReader reader_;
  OutputCapture output_;
  OutputCapture checker_log_;
  std::optional<Process> process_;
};

}  // namespace lockstep

#include "runner/workers/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "support/interruption.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

Command worker_command(const WorkerSetup& setup) {
  Command command{{fs::read_symlink("/proc/self/exe"), "worker"}};
  // Google Benchmark takes its flags from these, and would filter our samples or write files.
  command.withheld_prefix = "BENCHMARK_";
  if (!setup.use_cache) command.variables = {"POCL_KERNEL_CACHE=0", "CUDA_CACHE_DISABLE=1"};
  if (!setup.under_oclgrind) return command;
  if (!find_program("oclgrind")) throw MissingDevice("not installed; install oclgrind");
  // Without --uniform-writes it hides races whose writes happen to agree.
  command.words.insert(command.words.begin(),
                       {"oclgrind", "--data-races", "--uniform-writes", "--uninitialized",
                        "--max-errors", "1000000000", "--num-threads", "1", "--log",
                        fmt::format("/proc/self/fd/{}", worker_checker_log)});
  return command;
}

}  // namespace

WorkerProcess::WorkerProcess(const WorkerSetup& setup) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot start a worker: " + system_message());
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  Command command = worker_command(setup);
  if (setup.index >= 0 && setup.backend != "cpu")
    command.variables.push_back("TMPDIR=" + temporary_.emplace().path().string());
  process_.emplace(
      command, std::vector<std::pair<int, int>>{{output_.descriptor(), STDOUT_FILENO},
                                                {output_.descriptor(), STDERR_FILENO},
                                                {theirs.get(), worker_socket},
                                                {checker_log_.descriptor(), worker_checker_log}});
  send_line(socket_.get(), encode(setup));
}

WorkerProcess::~WorkerProcess() {
  constexpr int patience_milliseconds = 1000;
  shutdown(socket_.get(), SHUT_WR);
  pollfd closing{socket_.get(), POLLRDHUP, 0};
  poll(&closing, 1, patience_milliseconds);
}

Greeting WorkerProcess::await_greeting() {
  constexpr double longest_start = 120;
  for (const Stopwatch clock; clock.seconds() < longest_start;) {
    if (const auto line = reader_.take_line()) {
      const std::string_view payload = std::string_view(*line).substr(line->find('\t') + 1);
      if (line->starts_with("error")) rethrow_error(payload);
      return decode_greeting(payload);
    }
    throw_if_interrupted();
    pollfd waiting{socket_.get(), POLLIN, 0};
    if (poll(&waiting, 1, 200) > 0 && !reader_.fill(socket_.get())) {
      const std::string ending = reap();
      throw MissingDevice("the worker ended with " + ending + " as it started\n" + take_output());
    }
  }
  throw MissingDevice(
      fmt::format("the worker did not start in {} s\n{}", longest_start, take_output()));
}

std::string WorkerProcess::take_output() {
  constexpr size_t most_bytes = 2000;
  return std::string(trim(output_.take(most_bytes)));
}

std::string WorkerProcess::reap() {
  // A process that is already exiting keeps its own status.
  process_->send_signal(SIGKILL);
  const int status = process_->wait();
  const char* signal = status > 128 ? sigabbrev_np(status - 128) : nullptr;
  return signal != nullptr ? fmt::format("SIG{}", signal) : fmt::format("exit status {}", status);
}

}  // namespace lockstep

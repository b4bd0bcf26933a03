#include "checker/commands/program_run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "checker/runtime/protocol.hpp"
#include "support/interruption.hpp"
#include "support/process.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using checker::Message;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw Error("cannot start the program: " + system_message());
    from = Descriptor(ends[0]);
    to = Descriptor(ends[1]);
    fcntl(from.get(), F_SETFL, O_NONBLOCK);
  }

  /// What is there now, which is at most what a pipe holds.
  [[nodiscard]] std::string take() const {
    std::string bytes(1 << 16, '\0');
    bytes.resize(
        static_cast<size_t>(std::max<ssize_t>(0, read(from.get(), bytes.data(), bytes.size()))));
    return bytes;
  }

  Descriptor from;
  Descriptor to;
};

/// Passes on the first `most_at_start` bytes at once, and the last `most_at_end` when all have
/// come.
class CappedText {
 public:
  CappedText(size_t most_at_start, size_t most_at_end, std::function<void(std::string_view)> sink)
      : room_(most_at_start), most_at_end_(most_at_end), sink_(std::move(sink)) {}

  void add(std::string_view bytes) {
    const size_t passed = std::min(room_, bytes.size());
    if (passed > 0) sink_(bytes.substr(0, passed));
    room_ -= passed;
    end_ += bytes.substr(passed);
    const size_t excess = end_.size() - std::min(end_.size(), most_at_end_);
    end_.erase(0, excess);
    left_out_ += excess;
  }

  void finish() {
    if (left_out_ > 0) sink_(fmt::format("\n({} bytes are left out here)\n", left_out_));
    if (!end_.empty()) sink_(end_);
  }

 private:
  size_t room_;
  size_t most_at_end_;
  std::function<void(std::string_view)> sink_;
  std::string end_;
  u64 left_out_ = 0;
};

/// Each width must get the same input, which only a file can give twice.
Descriptor programs_input() {
  std::error_code closed;
  return Descriptor(open(fs::is_regular_file("/dev/stdin", closed) ? "/dev/stdin" : "/dev/null",
                         O_RDONLY | O_CLOEXEC));
}

Command command_for(const ProgramStart& start) {
  std::string settings = fmt::format("{}={}\n{}\n{}", checker::settings_variable, start.wave_width,
                                     start.seed, start.timeout);
  for (const Waiver& waiver : start.waivers)
    settings +=
        fmt::format("\n{}\n{}\n{}\n{}", waiver.detector, waiver.file, waiver.line, waiver.reason);
  Command command{{start.executable}, {settings}};
  command.words.insert(command.words.end(), start.arguments.begin(), start.arguments.end());
  return command;
}

class ProgramWatch {
 public:
  ProgramWatch(const ProgramStart& start, const ProgramListener& listener)
      : start_(start),
        listener_(listener),
        shown_(256 << 10, 8 << 10, listener.on_output),
        kept_(4 << 10, 4 << 10, [this](std::string_view bytes) { end_.output += bytes; }) {}

  ProgramEnd run() {
    const rlimit no_core_files{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);
    Process process(command_for(start_), {{programs_input().get(), STDIN_FILENO},
                                          {output_.to.get(), STDOUT_FILENO},
                                          {output_.to.get(), STDERR_FILENO},
                                          {messages_.to.get(), checker::message_descriptor}});
    watch(process);
    // Whatever it started must not outlive it.
    process.send_signal(SIGKILL);
    end_.status = process.wait();
    take_input();
    shown_.finish();
    kept_.finish();
    std::ranges::replace_if(
        end_.output,
        [](char letter) {
          return std::iscntrl(static_cast<unsigned char>(letter)) != 0 && letter != '\n' &&
                 letter != '\t';
        },
        ' ');
    explain_ending();
    return end_;
  }

 private:
  void watch(const Process& process) {
    // A launch notices the time by itself, and then host code is asked where it is.
    constexpr double grace_seconds = 1;
    constexpr double patience_seconds = 8;
    for (const Stopwatch clock; clock.seconds() < start_.timeout + patience_seconds;) {
      throw_if_interrupted();
      siginfo_t ending{};
      waitid(P_PID, static_cast<id_t>(process.id()), &ending, WEXITED | WNOHANG | WNOWAIT);
      if (ending.si_pid != 0) {
        if (ending.si_code != CLD_EXITED && signal_ == 0) signal_ = ending.si_status;
        return;
      }
      if (clock.seconds() > start_.timeout + grace_seconds && !std::exchange(is_late_, true))
        process.send_signal(SIGXCPU);
      std::array<pollfd, 2> pipes = {
          {{output_.from.get(), POLLIN, 0}, {messages_.from.get(), POLLIN, 0}}};
      constexpr int idle_milliseconds = 20;
      poll(pipes.data(), pipes.size(), idle_milliseconds);
      take_input();
    }
    signal_ = SIGXCPU;
  }

  void take_input() {
    const std::string bytes = output_.take();
    shown_.add(bytes);
    kept_.add(bytes);
    auto messages = split(unfinished_message_ + messages_.take(), '\0');
    unfinished_message_ = messages.back();
    messages.pop_back();
    for (const std::string& message : messages) {
      if (!message.empty()) hear(static_cast<Message>(message[0]), message.substr(1));
    }
  }

  void hear(Message kind, const std::string& text) {
    switch (kind) {
      case Message::queued:
        ++queued_;
        break;
      case Message::launched:
        ++end_.launches;
        break;
      case Message::progress: {
        const auto words = split(text, ' ');
        listener_.on_progress(fmt::format("groups of launch {}, {}", end_.launches,
                                          join(std::span(words).subspan(2), " ")),
                              std::stoull(words.at(0)), std::stoull(words.at(1)));
        break;
      }
      case Message::finding:
        end_.findings.push_back(text);
        signal_ = 0;
        break;
      case Message::refusal:
        end_.refusal = text;
        break;
      case Message::note:
        end_.notes.push_back(text);
        break;
      case Message::signal:
        signal_ = std::stoi(text);
        break;
      case Message::stop:
        end_.was_stopped = true;
    }
  }

  void explain_ending() {
    if (signal_ == SIGXCPU) {
      end_.findings.push_back(
          fmt::format("timeout: host code was still running after {} s\nfix: try a smaller input "
                      "or a longer --timeout",
                      start_.timeout));
    } else if (signal_ != 0) {
      const char* name = sigabbrev_np(signal_);
      end_.findings.push_back(fmt::format("crash: host code ends with SIG{}",
                                          name != nullptr ? name : std::to_string(signal_)));
    } else if (queued_ > end_.launches && end_.status == 0) {
      end_.refusal = "unfinished: the program ended without waiting for its last launches";
    }
  }

  const ProgramStart& start_;
  const ProgramListener& listener_;
  ProgramEnd end_;
  Pipe output_;
  Pipe messages_;
  CappedText shown_;
  CappedText kept_;
  std::string unfinished_message_;
  u64 queued_ = 0;
  int signal_ = 0;  ///< that ended it, unless a finding has explained that
  bool is_late_ = false;
};

}  // namespace

ProgramEnd run_program(const ProgramStart& start, const ProgramListener& listener) {
  return ProgramWatch(start, listener).run();
}

}  // namespace lockstep

#include "checker/commands/program_run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>

#include "checker/runtime/protocol.hpp"
#include "core/finding_json.hpp"
#include "support/interruption.hpp"
#include "support/process.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// What is in the pipe now, which is at most what a pipe holds.
std::string take_from(const Pipe& pipe) {
  fcntl(pipe.from.get(), F_SETFL, O_NONBLOCK);
  std::string bytes(1 << 16, '\0');
  bytes.resize(
      static_cast<size_t>(std::max<ssize_t>(0, read(pipe.from.get(), bytes.data(), bytes.size()))));
  return bytes;
}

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

Command command_for(const ProgramStart& start) {
  std::string settings =
      fmt::format("{}={}\n{}\n{}\n{}\n{}", checker::settings_variable, start.wave_width, start.seed,
                  start.timeout, getpid(), join(start.expected_detectors, " "));
  for (const Waiver& waiver : start.waivers)
    settings += fmt::format("\n{}\n{}\n{}\n{}\n{}", waiver.detector, waiver.file, waiver.line,
                            waiver.reason, waiver.path);
  Command command{{start.executable}, {settings}};
  command.words.insert(command.words.end(), start.arguments.begin(), start.arguments.end());
  return command;
}

class ProgramWatch {
 public:
  ProgramWatch(const ProgramStart& start, ProgramInput& input, const ProgramListener& listener)
      : start_(start),
        input_(input),
        listener_(listener),
        shown_(256 << 10, 8 << 10, listener.on_output),
        kept_(4 << 10, 4 << 10, [this](std::string_view bytes) { end_.output += bytes; }) {}

  ProgramEnd run() {
    const rlimit no_core_files{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);
    Process process(command_for(start_), {{input_.start(), STDIN_FILENO},
                                          {output_.to.get(), STDOUT_FILENO},
                                          {output_.to.get(), STDERR_FILENO},
                                          {messages_.to.get(), checker::message_descriptor}});
    watch(process);
    // Whatever it started must not outlive it.
    process.send_signal(SIGKILL);
    status_ = process.wait();
    input_.finish();
    take_output();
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
      std::array<pollfd, 3> pipes = {
          {{output_.from.get(), POLLIN, 0}, {messages_.from.get(), POLLIN, 0}, input_.awaited()}};
      constexpr int idle_milliseconds = 20;
      poll(pipes.data(), pipes.size(), idle_milliseconds);
      input_.pass_on();
      take_output();
    }
    signal_ = SIGXCPU;
  }

  void take_output() {
    const std::string bytes = take_from(output_);
    shown_.add(bytes);
    kept_.add(bytes);
    auto messages = split(unfinished_message_ + take_from(messages_), '\0');
    unfinished_message_ = messages.back();
    messages.pop_back();
    for (const std::string& message : messages) {
      if (!message.empty()) hear(static_cast<checker::Message>(message[0]), message.substr(1));
    }
  }

  void hear(checker::Message kind, const std::string& text) {
    switch (kind) {
      case checker::Message::queued:
        ++queued_;
        break;
      case checker::Message::launched:
        ++end_.launches;
        break;
      case checker::Message::progress: {
        const auto words = split(text, ' ');
        listener_.on_progress(fmt::format("groups of launch {}, {}", end_.launches,
                                          join(std::span(words).subspan(2), " ")),
                              std::stoull(words.at(0)), std::stoull(words.at(1)));
        break;
      }
      case checker::Message::finding:
        end_.findings.push_back(parse_finding(JsonView::parse(text, "a program's finding")));
        signal_ = 0;
        break;
      case checker::Message::refused: {
        const Finding found = parse_finding(JsonView::parse(text, "a program's finding"));
        refused_launches_.try_emplace(found.identity(), found);
        break;
      }
      case checker::Message::asked:
        refused_launches_.erase(text);
        break;
      case checker::Message::note:
        end_.notes.push_back(text);
        break;
      case checker::Message::signal:
        signal_ = std::stoi(text);
        break;
      case checker::Message::ended:
      case checker::Message::cut_short:
        stopped_by_ = kind;
    }
  }

  void explain_ending() {
    using Kind = Finding::Kind;
    auto& findings = end_.findings;
    for (const auto& entry : refused_launches_) findings.push_back(entry.second);
    if (signal_ == SIGXCPU) {
      findings.push_back({Kind::deadline,
                          fmt::format("host code was still running after {} s", start_.timeout),
                          {},
                          "try a smaller input or a longer --timeout"});
    } else if (signal_ != 0) {
      const char* name = sigabbrev_np(signal_);
      findings.push_back(
          {Kind::crash, fmt::format("host code ends with SIG{}",
                                    name != nullptr ? name : std::to_string(signal_))});
    } else if (stopped_by_) {
      if (stopped_by_ == checker::Message::cut_short)
        findings.push_back(
            Finding::of_gap("stopped", "the program was stopped early, after what was found"));
    } else if (end_.launches == 0 && findings.empty()) {
      findings.push_back(Finding::of_gap(
          "no_kernel",
          fmt::format("no kernel ran, and the program exited with status {}", status_)));
    } else if (status_ != 0) {
      findings.push_back(
          {Kind::mismatch,
           fmt::format("the program's own test failed: it exited with status {}", status_)});
    } else if (queued_ > end_.launches) {
      findings.push_back(
          Finding::of_gap("unfinished", "the program ended without waiting for its last launches"));
    }
  }

  const ProgramStart& start_;
  ProgramInput& input_;
  const ProgramListener& listener_;
  ProgramEnd end_;
  Pipe output_;
  Pipe messages_;
  CappedText shown_;
  CappedText kept_;
  std::string unfinished_message_;
  std::map<std::string, Finding> refused_launches_;  ///< by identity
  std::optional<checker::Message> stopped_by_;
  u64 queued_ = 0;
  int status_ = 0;
  int signal_ = 0;  ///< that ended it, unless a finding has explained that
  bool is_late_ = false;
};

}  // namespace

ProgramEnd run_program(const ProgramStart& start, ProgramInput& input,
                       const ProgramListener& listener) {
  return ProgramWatch(start, input, listener).run();
}

}  // namespace lockstep

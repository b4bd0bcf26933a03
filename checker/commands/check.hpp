// `lockstep check`: builds a whole HIP or CUDA program for the checker, and runs it.
#pragma once

#include "checker/commands/program_run.hpp"
#include "reports/report.hpp"
#include "runner/plan/run_request.hpp"

namespace lockstep {

/// The suite that a report gives a program's cases.
inline constexpr const char* program_suite = "check";

struct CheckRequest {
  std::vector<std::string> files;
  std::vector<std::string> arguments;
  double timeout = 300;
};

struct CheckListener : ProgramListener {
  std::function<void(const std::string& device)> on_start;
};

/// Writes the report too, which has a case for each width. Of `run`, it takes the flags that
/// `check` shares with that command. Throws a UsageError, MissingDevice or Interrupted.
Report check_program(const CheckRequest& request, const RunRequest& run,
                     const CheckListener& listener);

}  // namespace lockstep

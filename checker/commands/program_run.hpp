// One run of a program that was built for the checker.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/waiver.hpp"
#include "support/files.hpp"

namespace lockstep {

struct ProgramStart {
  fs::path executable;
  std::vector<std::string> arguments;
  u64 wave_width;
  u64 seed;
  double timeout;
  std::vector<Waiver> waivers;
};

struct ProgramListener {
  /// Standard output and error together, as they come.
  std::function<void(std::string_view)> on_output;
  std::function<void(const std::string& launch, u64 groups_done, u64 groups)> on_progress;
};

struct ProgramEnd {
  std::vector<std::string> findings;  ///< each as a case's reason
  std::string refusal;                ///< likewise, why it could not be checked to its end
  std::vector<std::string> notes;
  std::string output;  ///< its start and its end, as plain text
  u64 launches = 0;
  int status = 0;  ///< of its own exit
  bool was_stopped = false;
};

/// Throws Interrupted.
ProgramEnd run_program(const ProgramStart& start, const ProgramListener& listener);

}  // namespace lockstep

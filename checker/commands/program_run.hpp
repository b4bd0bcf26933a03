// One run of a program that was built for the checker.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "checker/commands/program_input.hpp"
#include "core/checking_device.hpp"
#include "core/finding.hpp"
#include "support/files.hpp"

namespace lockstep {

struct ProgramStart {
  fs::path executable;
  std::vector<std::string> arguments;
  u64 wave_width;
  u64 seed;
  double timeout;
  std::vector<Waiver> waivers;
  std::vector<std::string> expected_detectors;  ///< whose findings do not stop the program
};

struct ProgramListener {
  /// Standard output and error together, as they come.
  std::function<void(std::string_view)> on_output;
  std::function<void(const std::string& launch, u64 groups_done, u64 groups)> on_progress;
};

struct ProgramEnd {
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::string output;  ///< its start and its end, as plain text
  u64 launches = 0;
};

/// Throws Interrupted.
ProgramEnd run_program(const ProgramStart& start, ProgramInput& input,
                       const ProgramListener& listener);

}  // namespace lockstep

// What `lockstep check` and the checker's module agree on: how a whole program is built, how it is
// told of its run, and what it tells of that.
#pragma once

#include <string>
#include <vector>

#include "core/waiver.hpp"
#include "support/files.hpp"

namespace lockstep::checker {

struct ProgramFiles {
  std::vector<std::string> sources;
  std::string options;
};

/// A line each for the wave width, the seed and the seconds that the run may take. Then four for
/// each waiver: its detector, file, line and reason.
inline constexpr const char* settings_variable = "LOCKSTEP_CHECK";

/// The program writes to this descriptor: a Message, its text, and a zero byte.
inline constexpr int message_descriptor = 63;

enum class Message : char {
  queued = 'Q',    ///< a launch
  launched = 'L',  ///< it has begun
  progress = 'P',  ///< groups done, groups in all and the kernel, with a blank between
  finding = 'F',   ///< as a case's reason
  refusal = 'R',   ///< likewise, the limit that keeps a launch from being checked
  note = 'N',
  signal = 'S',  ///< its number. The finding follows, unless the program is too damaged
  stop = 'X',    ///< the checker is ending the program
};

}  // namespace lockstep::checker

/// Builds `executable`, and keeps what that needs beside it. Adds notes about the source. Throws
/// a BuildError with the whole log.
extern "C" __attribute__((visibility("default"))) void lockstep_build_program(
    const lockstep::checker::ProgramFiles& files, lockstep::u64 wave_width,
    const lockstep::fs::path& executable, std::vector<std::string>& notes);

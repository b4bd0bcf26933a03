// What `lockstep check` and the checker's module agree on: how a whole program is built, the
// settings that it is started with, and the messages that it sends back.
#pragma once

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "core/checking_device.hpp"
#include "support/files.hpp"

namespace lockstep::checker {

struct ProgramFiles {
  std::vector<std::string> sources;
  std::vector<std::string> options;
  fs::path folder;  ///< for what is built
  /// Nothing is cached that was made from a file which changed after this.
  std::chrono::system_clock::time_point started = std::chrono::system_clock::now();
};

struct BuiltProgram {
  std::vector<std::string> notes;
  std::set<fs::path> users_files;  ///< the sources and their own headers, in canonical form
};

/// A line each for the wave width, the seed, the seconds that the run may take, the process id of
/// `lockstep check`, and the detectors whose findings are expected. Then five for each waiver: its
/// detector, file, line, reason and path.
inline constexpr const char* settings_variable = "LOCKSTEP_CHECK";

/// The program writes to this descriptor: a Message, its text, and a zero byte.
inline constexpr int message_descriptor = 63;

enum class Message : char {
  queued = 'Q',    ///< a launch
  launched = 'L',  ///< it has begun
  progress = 'P',  ///< groups done, groups in all and the kernel, with a blank between
  finding = 'F',   ///< as JSON
  refused = 'R',   ///< a launch. Its finding, as JSON, stands unless it is withdrawn
  asked = 'A',     ///< the program saw the error, which withdraws the finding of this identity
  note = 'N',
  signal = 'S',     ///< its number. The finding follows, unless the program is too damaged
  ended = 'E',      ///< by a finding after which it would not go on with a GPU either
  cut_short = 'X',  ///< the checker is ending a program that had more to do
};

}  // namespace lockstep::checker

/// Builds `executable`, and keeps what that needs beside it. Throws a BuildError with the whole
/// log.
extern "C" __attribute__((visibility("default"))) void lockstep_build_program(
    const lockstep::checker::ProgramFiles& files, lockstep::u64 wave_width,
    const lockstep::fs::path& executable, lockstep::checker::BuiltProgram& built);

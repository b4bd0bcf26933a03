#pragma once

#include <string>
#include <vector>

#include "runner/workers/protocol.hpp"

namespace lockstep {

/// `lockstep run`'s arguments.
struct RunRequest {
  std::vector<std::string> suites;  ///< names, or suite files
  std::vector<std::string> devices;
  std::vector<std::string> axes;
  std::string output = "results";
  std::string profile = "quick";
  bool no_time = false;
  std::vector<std::string> inputs;  ///< as given: one FILE, or for a contract any NAME=FILE
  std::string input;                ///< the one file of a built-in suite
  std::string column;
  WorkerSetup worker;
  bool sanitize = false;
  std::string expect;
  std::string write_expect;
  std::vector<std::string> required;
  double timeout = 60;
  bool resume = false;
  std::string shard;

  std::string program = "lockstep";  ///< as the user started it
  std::string command;
};

/// A replay has its own folder, so that it does not replace the report that it came from.
inline fs::path replay_folder(const fs::path& output) {
  return output.filename() == "replay" ? output : output / "replay";
}

}  // namespace lockstep

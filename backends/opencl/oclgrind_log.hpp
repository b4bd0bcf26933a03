#pragma once

#include <cstdint>

#include "support/files.hpp"

namespace lockstep::opencl {

/// Oclgrind reports through a log and lets every call succeed. This turns the log into errors.
class OclgrindLog {
 public:
  /// Throws DeviceError unless OCLGRIND_LOG names the log, since findings would then go unseen.
  OclgrindLog();
  /// Throws the first report since the last call as a FindingError.
  void throw_findings();

 private:
  fs::path path_;
  std::uintmax_t seen_bytes_ = 0;
};

}  // namespace lockstep::opencl

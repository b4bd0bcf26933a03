#pragma once

#include "core/trace.hpp"
#include "suites/suite.hpp"

namespace lockstep {

/// Saves what a compiler engineer needs to see a failure without Lockstep. Each file is written
/// before the step that it describes runs, so that a crash or a hang leaves it behind.
class Evidence {
 public:
  Evidence(Device& device, fs::path folder);
  Evidence(const Evidence&) = delete;
  Evidence& operator=(const Evidence&) = delete;
  ~Evidence() { device_.set_trace(nullptr); }

  void before_run(const Trial& trial);
  void after_run(const HostArrays& outputs) const { save("actual", outputs); }

 private:
  void save(const std::string& role, const HostArrays& arrays) const;
  void save_trace() const;

  Device& device_;
  fs::path folder_;
  Trace trace_;
};

}  // namespace lockstep

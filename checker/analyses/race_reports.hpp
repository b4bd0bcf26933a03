#pragma once

#include "checker/analyses/access.hpp"
#include "checker/analyses/races.hpp"
#include "checker/analyses/reporter.hpp"

namespace lockstep::checker {

/// Turns a conflict into a finding that says what is missing, or into a note.
class RaceReports {
 public:
  RaceReports(Reporter& reporter, RaceFinder& finder) : reporter_(reporter), finder_(finder) {}

  void begin_launch(const Job& job, const MemoryMap& memory);
  void on_fence(u32 site, unsigned spaces, unsigned flags, Scope scope);
  /// Whether a finding was raised.
  bool on_conflict(const Access& access, const RaceFinder::Conflict& conflict);

 private:
  struct Missing {
    std::string what;
    std::string remedy;
  };

  [[nodiscard]] Missing missing_for(const Access& access, const PastAccess& earlier) const;

  Reporter& reporter_;
  RaceFinder& finder_;
  const Job* job_ = nullptr;
  const MemoryMap* memory_ = nullptr;
  bool has_narrow_fence_ = false;
};

}  // namespace lockstep::checker

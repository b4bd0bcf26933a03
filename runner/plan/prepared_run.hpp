#pragma once

#include "runner/failures/expectations.hpp"
#include "runner/plan/admission.hpp"
#include "runner/plan/plan.hpp"
#include "runner/plan/run_request.hpp"

namespace lockstep {

/// A request, checked and worked out: what will run where.
struct PreparedRun {
  RunRequest request;
  std::vector<Target> targets;
  std::vector<ProviderInfo> providers;
  Plan plan;
  std::optional<Shard> shard;
  Sampling sampling;
  Expectations expectations;
  std::vector<std::string> warnings;

  [[nodiscard]] Admission admit(const Case& subject, const Target& target) const;
  [[nodiscard]] Admission admit(const PlannedCase& planned, const Target& target) const;
  /// The values that `-a` gave this suite's axes.
  [[nodiscard]] std::span<const AxisList> given_axes(const std::string& suite) const;
  /// The command that runs only this case again.
  [[nodiscard]] std::string replay(const CaseResult& result, bool is_timed) const;
  /// Changes with anything that could change a result.
  [[nodiscard]] std::string fingerprint() const;
  /// Those whose compilers read files that the fingerprint cannot know.
  [[nodiscard]] std::vector<std::string> impls_beyond_the_fingerprint() const;
};

/// `profile`, if given, replaces the request's. Throws a UsageError or MissingDevice, and writes
/// nothing.
PreparedRun prepare_run(RunRequest request, std::optional<Profile> profile = {});

}  // namespace lockstep

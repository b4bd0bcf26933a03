#pragma once

#include "formats/array_file.hpp"
#include "runner/failures/draft_expectations.hpp"
#include "runner/failures/expectations.hpp"
#include "runner/plan/admission.hpp"
#include "runner/plan/plan.hpp"
#include "runner/plan/run_request.hpp"

namespace lockstep {

/// The run cannot check what was asked for.
class NotChecked : public Error {
 public:
  using Error::Error;
};

/// A request, checked and worked out: what will run where.
struct PreparedRun {
  RunRequest request;
  std::vector<Target> targets;
  std::vector<ProviderInfo> providers;
  Plan plan;
  std::optional<Shard> shard;
  Sampling sampling;
  Expectations expectations;
  std::optional<ExpectationsDraft> draft;  ///< for `--write-expect`
  std::vector<std::string> warnings;
  LoadedArray input;  ///< `--input`, as the last case reads it
  ArrayLender lender;
  std::shared_ptr<TemporaryDirectory> shared_folder;  ///< if the run has a contract
  std::map<fs::path, std::string> sources;  ///< users' files, each with its identity at the start
  /// Those whose compilers read files that the fingerprint cannot know.
  std::vector<std::string> impls_beyond_the_fingerprint;
  std::string broken_checker;  ///< why the checker, which is installed, could not join the run

  [[nodiscard]] WorkerSetup setup_for(const Target& target) const;
  /// Throws NotChecked, since one report must not speak of two versions of a kernel.
  void require_unchanged_sources() const;
  [[nodiscard]] Admission admit(const Case& subject, const Target& target,
                                bool is_rung = false) const;
  [[nodiscard]] Admission admit(const PlannedCase& planned, const Target& target) const;
  /// The values that `-a` gave this suite's axes.
  [[nodiscard]] std::span<const AxisList> given_axes(const std::string& suite) const;
  /// Gives a contract's result its size and its rate of floating-point operations.
  static void add_sizes(CaseResult& result);
  /// The command that runs only this case again.
  [[nodiscard]] std::string replay(const CaseResult& result, bool is_timed) const;
  /// Changes with anything that could change a result.
  [[nodiscard]] std::string fingerprint() const;
};

/// `profile`, if given, replaces the request's. Throws a UsageError or MissingDevice, and writes
/// nothing.
PreparedRun prepare_run(RunRequest request, std::optional<Profile> profile = {});

}  // namespace lockstep

#include "runner/results/coverage.hpp"

#include <fmt/format.h>

#include "runner/execution/executor.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Each thing on the command line that this case would check.
std::vector<std::string> requests_met_by(const PreparedRun& run, const Target& target,
                                         const Case& subject, const ProviderInfo& provider) {
  const DeviceEntry& device = target.device;
  std::vector<std::string> requests;
  if (device.is_named || device.is_oclgrind()) requests.push_back("device " + device.id);
  if (!run.request.suites.empty()) requests.push_back("suite " + subject.suite);
  if (provider.kind != ProviderInfo::Kind::own) requests.push_back("file " + provider.path);
  for (const AxisList& named : run.given_axes(subject.suite)) {
    if (!contains(named.values, subject[named.axis])) continue;
    requests.push_back(fmt::format("{} {} {} {}={}", subject.suite, provider.path,
                                   device.is_named ? device.id : "", named.axis,
                                   subject[named.axis]));
  }
  return requests;
}

/// A contract's sizes are the user's too. Each must run on some device, and a checker may find it
/// too large.
std::vector<std::string> listed_sizes_of(const Case& subject, const ProviderInfo& provider) {
  const Suite& suite = find_suite(subject.suite);
  std::vector<std::string> sizes;
  if (!suite.lists_its_sizes()) return sizes;
  for (const std::string& axis : suite.size_axes())
    sizes.push_back(fmt::format("size {} {}={}", provider.path, axis, subject[axis]));
  return sizes;
}

bool was_asked_for(const PreparedRun& run, const ProviderInfo& provider) {
  const bool is_narrowed = !run.request.suites.empty() ||
                           std::ranges::any_of(run.request.axes, [](const std::string& text) {
                             return AxisRequest::parse(text).name == "impl";
                           });
  return !is_narrowed || std::ranges::any_of(run.plan.cases, [&](const PlannedCase& planned) {
    const Case subject = Case::parse(planned.id);
    return subject["impl"] == provider.name && provider.suites.contains(subject.suite);
  });
}

std::optional<Finding> why_left_out(const PreparedRun& run, const ProviderInfo& provider,
                                    bool has_result) {
  const bool is_opencl = provider.language == Language::opencl;
  if (is_opencl && !run.broken_checker.empty())
    return Finding{Finding::Kind::own_fault,
                   fmt::format("the checker could not start, so {} had none: {}", provider.path,
                               run.broken_checker)};
  const bool has_device = provider.language == Language::none ||
                          std::ranges::any_of(run.targets, [&](const Target& target) {
                            return target.device.info.language == provider.language;
                          });
  if (!has_device) {
    return Finding::of_gap("no_device",
                           fmt::format("no device of this run takes {}; add -d {}", provider.path,
                                       is_opencl ? "opencl:sim64" : "hip:sim64"));
  }
  // Its cases may be in another shard.
  if (has_result || run.shard) return std::nullopt;
  return Finding::of_gap("no_case",
                         fmt::format("no case of this run is in the scope of {}", provider.path));
}

}  // namespace

RunCoverage coverage_of(const PreparedRun& run,
                        const std::function<std::optional<Status>(size_t, size_t)>& status_of) {
  std::set<std::string> met;
  std::set<const ProviderInfo*> with_results;
  std::map<std::pair<size_t, size_t>, std::vector<std::string>> skipped;
  for (size_t position = 0; position < run.plan.cases.size(); ++position) {
    const Case subject = Case::parse(run.plan.cases[position].id);
    for (size_t target = 0; target < run.targets.size(); ++target) {
      const auto status = status_of(target, position);
      if (!status || status == Status::out_of_scope) continue;
      const ProviderInfo* provider =
          find_provider(run.providers, subject, run.targets[target].device.info);
      with_results.insert(provider);
      auto requests = requests_met_by(run, run.targets[target], subject, *provider);
      const bool is_too_large =
          status == Status::skip && find_suite(subject.suite).lists_its_sizes() &&
          run.admit(run.plan.cases[position], run.targets[target]).limit == size_limit;
      if (status != Status::skip || is_too_large)
        std::ranges::move(listed_sizes_of(subject, *provider), std::back_inserter(requests));
      if (status != Status::skip) {
        met.insert(requests.begin(), requests.end());
      } else if (!run.shard && run.plan.cases[position].ladder == 0 &&
                 run.targets[target].role != Target::Role::second_opinion) {
        skipped[{target, position}] = std::move(requests);
      }
    }
  }

  RunCoverage coverage;
  for (const auto& [place, requests] : skipped) {
    if (!std::ranges::all_of(requests,
                             [&](const std::string& request) { return met.contains(request); }))
      coverage.gaps.insert(place);
  }
  if (run.shard && run.shard->index > 1) return coverage;
  for (const ProviderInfo& provider : run.providers) {
    if (provider.kind == ProviderInfo::Kind::own || provider.suites.empty()) continue;
    const auto why = why_left_out(run, provider, with_results.contains(&provider));
    if (!why || !was_asked_for(run, provider)) continue;
    const Case subject{provider.suites.begin()->first,
                       {{"file", fs::path(provider.path).filename()}, {"impl", provider.name}}};
    CaseResult& result =
        coverage.left_out.emplace_back(blank_result(subject, run.targets.at(0).device.id));
    result.source = provider.path;
    result.replay = run.request.command;
    conclude(result, {*why});
  }
  return coverage;
}

}  // namespace lockstep

#include "reports/failure_groups.hpp"

#include <fmt/format.h>

#include <set>

#include "reports/terminal/text_table.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

auto size_of_case(const CaseResult& result) {
  const auto by_value = [](const std::string& digits) { return std::pair(digits.size(), digits); };
  return std::pair(by_value(result.size_text()), by_value(result.used("wg")));
}

std::vector<std::string> group_key(const CaseResult& failure) {
  const std::string algo = failure.axis("impl") == "lockstep" ? failure.used("algo") : "";
  return {failure.device, failure.suite, failure.axis("impl"), algo, identity_of_cause(failure)};
}

}  // namespace

std::string identity_of_cause(const CaseResult& failure) {
  return failure.findings.empty() ? "" : failure.findings.front().identity();
}

std::string cause_of(const CaseResult& failure) {
  if (failure.findings.empty()) return "passed, but is listed as a known failure";
  std::set<std::string> places;
  for (const Location& location : failure.findings.front().locations)
    places.insert(location.brief());
  const std::vector<std::string> sorted(places.begin(), places.end());
  return failure.detector() + (sorted.empty() ? "" : " at " + join(sorted, " and "));
}

std::string subject_of(const CaseResult& result) {
  const std::string impl = result.axis("impl");
  return fmt::format("{}{} on {}", result.suite, impl.empty() ? "" : " (" + impl + ")",
                     result.device);
}

std::vector<FailureGroup> failures_in(const Report& report) {
  FailureGroups groups;
  for (const CaseResult& result : report.cases) {
    if (result.fails_the_run()) groups.add(result);
  }
  for (const FailureGroup& shrunk : report.head.failures) groups.offer(shrunk.smallest);
  return groups.list();
}

void FailureGroups::add(const CaseResult& failure) {
  FailureGroup& group = groups_[group_key(failure)];
  if (group.count++ == 0 || size_of_case(failure) < size_of_case(group.smallest)) {
    group.cause = cause_of(failure);
    group.smallest = failure;
  }
}

void FailureGroups::offer(const CaseResult& failure) {
  const auto group = groups_.find(group_key(failure));
  if (group != groups_.end() && size_of_case(failure) <= size_of_case(group->second.smallest))
    group->second.smallest = failure;
}

std::string heading_of(const FailureGroup& group) {
  return fmt::format("{}: {}, in {}", subject_of(group.smallest), group.cause,
                     count_of(group.count, "case"));
}

std::vector<FailureGroup> FailureGroups::list() const {
  std::vector<FailureGroup> groups;
  groups.reserve(groups_.size());
  for (const auto& entry : groups_) groups.push_back(entry.second);
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.count > b.count; });
  return groups;
}

}  // namespace lockstep

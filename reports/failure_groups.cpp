#include "reports/failure_groups.hpp"

#include <fmt/format.h>

#include <set>

#include "reports/terminal/text_table.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// "file.cl:12" out of a word such as "dir/file.cl:12:3:" or "file.hip(12):", else nothing.
std::string source_line_in(std::string word) {
  word.erase(0, word.rfind('/') + 1);
  const size_t mark = word.find_first_of(":(");
  if (mark == std::string::npos || word.find('.') > mark) return "";
  const std::string line = word.substr(mark + 1, word.find_first_of(":),;", mark + 1) - mark - 1);
  return is_digits(line) ? word.substr(0, mark) + ":" + line : "";
}

auto size_of_case(const CaseResult& result) {
  const auto by_value = [](const std::string& digits) { return std::pair(digits.size(), digits); };
  return std::pair(by_value(result.axis("n")), by_value(result.used("wg")));
}

std::vector<std::string> group_key(const CaseResult& failure) {
  const std::string algo = failure.axis("impl") == "lockstep" ? failure.used("algo") : "";
  return {failure.device, failure.suite, failure.axis("impl"), algo, cause_of(failure)};
}

}  // namespace

std::string cause_of(const CaseResult& failure) {
  if (failure.status == Status::pass) return "passed, but is listed as a known failure";
  std::set<std::string> places;
  for (const auto& word : split_words(first_line(failure.reason))) {
    if (const auto place = source_line_in(word); !place.empty()) places.insert(place);
  }
  const std::vector<std::string> sorted(places.begin(), places.end());
  return failure.detector() + (sorted.empty() ? "" : " at " + join(sorted, " and "));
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
  const CaseResult& smallest = group.smallest;
  const std::string impl = smallest.axis("impl");
  return fmt::format("{}{} on {}: {}, in {}", smallest.suite, impl.empty() ? "" : " (" + impl + ")",
                     smallest.device, group.cause, count_of(group.count, "case"));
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

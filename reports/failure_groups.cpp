#include "reports/failure_groups.hpp"

#include <set>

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

}  // namespace

std::string cause_of(const CaseResult& failure) {
  std::set<std::string> places;
  for (const auto& word : split_words(first_line(failure.reason))) {
    if (const auto place = source_line_in(word); !place.empty()) places.insert(place);
  }
  const std::vector<std::string> sorted(places.begin(), places.end());
  return failure.detector() + (sorted.empty() ? "" : " at " + join(sorted, " and "));
}

void FailureGroups::add(const CaseResult& failure) {
  const std::string cause = cause_of(failure);
  const std::string algo = failure.axis("impl") == "lockstep" ? failure.used("algo") : "";
  FailureGroup& group = groups_[{failure.device, failure.suite, failure.axis("impl"), algo, cause}];
  if (group.count++ == 0 || size_of_case(failure) < size_of_case(group.smallest)) {
    group.cause = cause;
    group.smallest = failure;
  }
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

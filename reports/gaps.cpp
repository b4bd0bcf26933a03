#include "reports/gaps.hpp"

#include <fmt/format.h>

#include "reports/failure_groups.hpp"
#include "reports/terminal/text_table.hpp"

namespace lockstep {

void Gaps::add(const CaseResult& result) {
  if (!result.leaves_a_gap()) return;
  ++cases_;
  Group& group = groups_[{subject_of(result), result.limit}];
  if (group.count++ == 0) group.example = result.unchecked;
}

std::vector<std::string> Gaps::lines() const {
  std::vector<std::string> lines;
  lines.reserve(groups_.size());
  for (const auto& [key, group] : groups_)
    lines.push_back(fmt::format("NOT CHECKED: {}, in {}: {}", key.first,
                                count_of(group.count, "case"), group.example));
  return lines;
}

std::vector<std::string> gaps_and_notes(const Report& report) {
  Gaps gaps;
  for (const CaseResult& result : report.cases) gaps.add(result);
  std::vector<std::string> lines = gaps.lines();
  lines.insert(lines.end(), report.head.notes.begin(), report.head.notes.end());
  return lines;
}

}  // namespace lockstep

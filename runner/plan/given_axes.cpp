#include "runner/plan/given_axes.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lockstep {
namespace {

using Given = std::map<const Suite*, std::vector<AxisList>>;

std::vector<std::string>& values_of(std::vector<AxisList>& lists, const std::string& axis) {
  for (AxisList& list : lists) {
    if (list.axis == axis) return list.values;
  }
  return lists.emplace_back(AxisList{axis, {}}).values;
}

[[noreturn]] void refuse_axis(const std::string& name, const std::vector<const Suite*>& suites) {
  std::vector<std::string> names;
  for (const Suite* suite : suites) {
    for (const Axis& axis : suite->axes()) {
      if (!contains(names, axis.name)) names.push_back(axis.name);
    }
  }
  throw UsageError(fmt::format("unknown axis '{}'; valid: {}", name, join(names, ", ")));
}

void match_item(const std::string& name, const std::string& item,
                const std::vector<const Suite*>& suites, Given& given) {
  std::map<std::string, std::vector<std::string>> suites_by_refusal;
  bool is_taken = false;
  for (const Suite* suite : suites) {
    const Axis* axis = suite->find_axis(name);
    if (axis == nullptr) continue;
    auto& values = values_of(given[suite], name);
    try {
      for (auto& value : axis->parse(item)) values.push_back(std::move(value));
      is_taken = true;
    } catch (const UsageError& refusal) {
      suites_by_refusal[refusal.what()].push_back(suite->name());
    }
  }
  if (is_taken) return;
  if (suites_by_refusal.empty()) refuse_axis(name, suites);
  std::vector<std::string> lines;
  lines.reserve(suites_by_refusal.size());
  for (const auto& [refusal, names] : suites_by_refusal)
    lines.push_back(join(names, ", ") + ": " + refusal);
  throw UsageError(join(lines, "\n"));
}

}  // namespace

Given match_axes(const std::vector<AxisRequest>& requests,
                 const std::vector<const Suite*>& suites) {
  Given given;
  for (const Suite* suite : suites) given[suite] = {};
  for (const AxisRequest& request : requests) {
    for (const auto& item : request.items) match_item(request.name, item, suites, given);
  }
  std::erase_if(given, [](const auto& entry) {
    u64 combinations = 1;
    for (const AxisList& list : entry.second) {
      combinations = saturating_multiply(combinations, list.values.size());
    }
    if (combinations > most_cases) {
      throw UsageError(fmt::format("the sweep exceeds {} cases", most_cases));
    }
    return combinations == 0;
  });
  if (given.empty()) throw UsageError("no one suite takes all of these values");
  return given;
}

}  // namespace lockstep

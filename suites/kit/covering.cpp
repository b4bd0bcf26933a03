#include "suites/kit/covering.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace lockstep {
namespace {

/// A list's index and the index of a value in it.
using Choice = std::pair<size_t, size_t>;
/// Two choices that some case must hold. A single value is paired with itself.
using Goal = std::pair<Choice, Choice>;

/// Which cases may be made.
struct Rules {
  const Suite& suite;
  const Exclusions& exclusions;

  [[nodiscard]] bool allow(const Case& row) const {
    return suite.conflict(row).empty() && !is_excluded(row, exclusions);
  }
};

Goal goal_of(Choice a, Choice b) { return std::minmax(a, b); }

class GreedyCover {
 public:
  GreedyCover(Rules rules, const std::vector<AxisList>& lists, Cover strength)
      : rules_(rules), lists_(lists) {
    std::vector<Choice> choices;
    for (size_t list = 0; list < lists.size(); ++list) {
      for (size_t value = 0; value < lists[list].values.size(); ++value) {
        choices.emplace_back(list, value);
      }
    }
    for (const Choice& a : choices) {
      goals_.insert({a, a});
      for (const Choice& b : choices) {
        if (a.first < b.first) (strength == Cover::pairs ? goals_ : wishes_).insert({a, b});
      }
    }
  }

  std::vector<Case> extend(const Case& base) {
    while (!goals_.empty()) {
      const Goal goal = goals_.extract(goals_.begin()).value();
      std::vector<Choice> chosen = {goal.first, goal.second};
      if (!fill(with(with(base, goal.first), goal.second), chosen, 0)) continue;
      for (const Choice& a : chosen) {
        for (const Choice& b : chosen) {
          goals_.erase({a, b});
          wishes_.erase({a, b});
        }
      }
    }
    return std::move(rows_);
  }

 private:
  [[nodiscard]] Case with(const Case& row, Choice choice) const {
    return row.with(lists_[choice.first].axis, lists_[choice.first].values[choice.second]);
  }

  /// The list's values, those that meet the most goals first. Ties rotate from row to row.
  [[nodiscard]] std::vector<size_t> ranked(size_t list, const std::vector<Choice>& chosen) const {
    std::vector<size_t> order(lists_[list].values.size());
    std::vector<size_t> gains(order.size());
    for (size_t value = 0; value < order.size(); ++value) {
      order[value] = (value + rows_.size() + list) % order.size();
      const size_t weight = chosen.size() + 1;
      gains[value] = weight * goals_.count({{list, value}, {list, value}});
      for (const Choice& other : chosen) {
        const Goal pair = goal_of({list, value}, other);
        gains[value] += weight * goals_.count(pair) + wishes_.count(pair);
      }
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return gains[a] > gains[b]; });
    return order;
  }

  /// Sets the open lists from `list` on, and keeps the row if that can be done.
  bool fill(const Case& row, std::vector<Choice>& chosen, size_t list) {
    if (!rules_.allow(row)) return false;
    if (list == lists_.size()) {
      Case whole = rules_.suite.complete(row);
      if (!rules_.allow(whole)) return false;
      rows_.push_back(std::move(whole));
      return true;
    }
    if (row.has(lists_[list].axis)) return fill(row, chosen, list + 1);
    for (const size_t value : ranked(list, chosen)) {
      chosen.emplace_back(list, value);
      if (fill(with(row, chosen.back()), chosen, list + 1)) return true;
      chosen.pop_back();
    }
    return false;
  }

  Rules rules_;
  const std::vector<AxisList>& lists_;
  std::set<Goal> goals_;
  std::set<Goal> wishes_;  ///< pairs that get no row of their own, but break ties
  std::vector<Case> rows_;
};

/// The greedy choice keeps every pair of values, and ranks every value for each row.
void require_few_goals(const std::vector<AxisList>& lists, Cover strength) {
  const u64 most_values = strength == Cover::pairs ? 300 : 2000;
  u64 values = 0;
  for (const AxisList& list : lists) values += list.values.size();
  if (values > most_values) {
    throw UsageError(fmt::format("this cover takes at most {} values over all its axes, not {}",
                                 most_values, values));
  }
}

void cross(Rules rules, const Case& row, std::span<const AxisList> lists, std::vector<Case>& rows) {
  if (!rules.allow(row)) return;
  if (lists.empty()) {
    Case whole = rules.suite.complete(row);
    if (rules.allow(whole)) rows.push_back(std::move(whole));
    return;
  }
  for (const auto& value : lists[0].values) {
    cross(rules, row.with(lists[0].axis, value), lists.subspan(1), rows);
  }
}

}  // namespace

std::vector<Case> cover(const Suite& suite, const Case& base, const std::vector<AxisList>& lists,
                        Cover strength, const Exclusions& exclusions) {
  if (strength != Cover::all && !lists.empty()) require_few_goals(lists, strength);
  if (strength != Cover::all && !lists.empty()) {
    return GreedyCover({suite, exclusions}, lists, strength).extend(base);
  }
  u64 combinations = 1;
  for (const auto& list : lists)
    combinations = saturating_multiply(combinations, list.values.size());
  if (combinations > most_cases) {
    throw UsageError(fmt::format("the sweep of {} exceeds {} cases", suite.name(), most_cases));
  }
  std::vector<Case> rows;
  cross({suite, exclusions}, base, lists, rows);
  return rows;
}

}  // namespace lockstep

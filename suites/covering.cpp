#include "suites/covering.hpp"

#include <fmt/core.h>

#include <numeric>
#include <set>

namespace lockstep {
namespace {

/// A list's index and the index of a value in it.
using Choice = std::pair<size_t, size_t>;
/// Two choices that some case must hold. A single value is paired with itself.
using Goal = std::pair<Choice, Choice>;

Goal goal_of(Choice a, Choice b) { return std::minmax(a, b); }

class GreedyCover {
 public:
  GreedyCover(const Suite& suite, const std::vector<AxisList>& lists, Cover strength)
      : suite_(suite), lists_(lists) {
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
    if (!suite_.conflict(row).empty()) return false;
    if (list == lists_.size()) {
      Case whole = suite_.complete(row);
      if (!suite_.conflict(whole).empty()) return false;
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

  const Suite& suite_;
  const std::vector<AxisList>& lists_;
  std::set<Goal> goals_;
  std::set<Goal> wishes_;  ///< pairs that get no row of their own, but break ties
  std::vector<Case> rows_;
};

void cross(const Suite& suite, const Case& row, std::span<const AxisList> lists,
           std::vector<Case>& rows) {
  if (!suite.conflict(row).empty()) return;
  if (lists.empty()) {
    Case whole = suite.complete(row);
    if (suite.conflict(whole).empty()) rows.push_back(std::move(whole));
    return;
  }
  for (const auto& value : lists[0].values) {
    cross(suite, row.with(lists[0].axis, value), lists.subspan(1), rows);
  }
}

}  // namespace

std::vector<Case> cover(const Suite& suite, const Case& base, const std::vector<AxisList>& lists,
                        Cover strength) {
  if (strength != Cover::all && !lists.empty()) {
    return GreedyCover(suite, lists, strength).extend(base);
  }
  u64 combinations = 1;
  for (const auto& list : lists)
    combinations = saturating_multiply(combinations, list.values.size());
  if (combinations > most_cases) {
    throw UsageError(fmt::format("the sweep of {} exceeds {} cases", suite.name(), most_cases));
  }
  std::vector<Case> rows;
  cross(suite, base, lists, rows);
  return rows;
}

}  // namespace lockstep

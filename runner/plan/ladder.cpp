#include "runner/plan/ladder.hpp"

#include <algorithm>
#include <cmath>

#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using AxisNames = std::vector<std::string>;

/// With the least size from `n` up that the scope takes, or else its largest, on each of these
/// axes.
Case fitted(const Case& row, u64 n, const Scope& scope, const AxisNames& axes = {"n"}) {
  if (contains(axes, "n")) {
    const Case sized = scope.untuned(row.with_each(axes, n));
    const u64 multiple = std::max<u64>(1, evaluate(scope.n_multiple, sized));
    n = ceil_div(n, multiple) * multiple;
    if (!scope.n_max.empty()) n = std::min(n, evaluate(scope.n_max, sized) / multiple * multiple);
  }
  return row.with_each(axes, scope.nearest_size(row.with_each(axes, n), axes).value_or(n));
}

/// The few rows that climb, the one to climb first in front.
std::vector<Case> rows_that_climb(const std::vector<Case>& rows) {
  // A profile ends with the tuned shape on plain data.
  constexpr size_t most = 3;
  const size_t count = std::min(most, rows.size());
  std::vector<Case> chosen;
  chosen.reserve(count);
  for (size_t index = 0; index < count; ++index)
    chosen.push_back(rows[rows.size() - 1 - index * rows.size() / count]);
  return chosen;
}

/// `row` at ascending sizes, each a little past a power of two, and at the scope's largest. Several
/// axes climb together, each to a root of that size.
std::vector<Case> rungs_of(const Case& row, const Scope& scope, const AxisNames& axes = {"n"}) {
  const Suite& suite = find_suite(row.suite);
  // A prime, and more than any group, so that the last one is partial and is not the first past the
  // power.
  const u64 beyond = axes.size() == 1 ? 1031 : 3;
  // A user's reference may take many times its arrays' memory.
  constexpr u64 heaviest_for_a_contract = u64{1} << 28U;
  std::vector<Case> rungs;
  for (const unsigned power : {12U, 14U, 16U, 18U, 20U, 22U, 24U, 26U, 28U, 30U, 31U, 32U}) {
    const auto side =
        static_cast<u64>(std::round(std::exp2(power / static_cast<double>(axes.size()))));
    const Case rung = fitted(row, side + beyond, scope, axes);
    if (rung.count(axes[0]) > suite.find_axis(axes[0])->highest) break;
    if (suite.lists_its_sizes()) {
      if (!suite.conflict(rung).empty() || !scope.excludes(rung).empty()) continue;
      if (suite.weight(rung) > heaviest_for_a_contract) break;
    }
    if (rungs.empty() || rung.axes != rungs.back().axes) rungs.push_back(rung);
  }
  return rungs;
}

/// One row for each shape, in which the sizes that stay are small but, if it can be, above 1.
std::vector<Case> lightest_rows(const std::vector<Case>& rows, const Scope& scope,
                                const AxisNames& climbing) {
  const AxisNames sizes = find_suite(rows.front().suite).size_axes();
  const auto burden = [&](const Case& row) {
    std::pair<u64, u64> trivial_and_product = {0, 1};
    for (const std::string& axis : sizes) {
      if (contains(climbing, axis)) continue;
      trivial_and_product.first += row.count(axis) <= 1 ? 1 : 0;
      trivial_and_product.second = saturating_multiply(trivial_and_product.second, row.count(axis));
    }
    return trivial_and_product;
  };
  std::vector<Case> chosen;
  std::map<std::string, size_t> places;
  for (const Case& row : rows) {
    if (!scope.excludes(row).empty()) continue;
    const auto [place, is_new] = places.try_emplace(row.id_without(sizes), chosen.size());
    if (is_new) chosen.push_back(row);
    if (burden(row) < burden(chosen[place->second])) chosen[place->second] = row;
  }
  return chosen;
}

/// Each free size climbs alone, and then all of them together.
std::vector<Ladder> contract_ladders(const std::vector<Case>& rows, const Scope& scope) {
  const Suite& suite = find_suite(rows.front().suite);
  AxisNames free = suite.size_axes();
  std::erase_if(free, [&](const std::string& axis) {
    return suite.find_axis(axis)->is_listed_only || contains(scope.fixed_sizes, axis) ||
           scope.domain.contains(axis);
  });
  std::vector<AxisNames> sets;
  for (const std::string& axis : free) sets.push_back({axis});
  if (free.size() > 1) sets.push_back(free);
  std::vector<Ladder> ladders;
  for (const AxisNames& axes : sets) {
    for (const Case& row : rows_that_climb(lightest_rows(rows, scope, axes)))
      ladders.push_back(
          {rungs_of(row, scope, axes), {join(axes, " "), 1 / static_cast<double>(sets.size())}});
  }
  return ladders;
}

}  // namespace

std::vector<Ladder> ladders_of(const std::vector<Case>& rows, const Scope& scope,
                               const std::vector<AxisList>& named) {
  const Suite& suite = find_suite(rows.front().suite);
  if (suite.lists_its_sizes()) return contract_ladders(rows, scope);
  std::vector<Ladder> ladders;
  for (const Case& row : rows_that_climb(rows)) ladders.push_back({rungs_of(row, scope), {"n", 1}});
  Case fullest = rows.back();
  for (const auto& [axis, value] : suite.fullest_counters()) {
    if (std::ranges::count(named, axis, &AxisList::axis) == 0 &&
        scope.excludes_by(axis, fullest.with(axis, value)).empty())
      fullest.set(axis, value);
  }
  if (fullest.axes != rows.back().axes)
    ladders.push_back({rungs_of(fullest, scope), {"counters", 0.5}});
  return ladders;
}

std::vector<Case> wide_shapes_of(const Case& row, const Scope& scope) {
  const std::vector<std::string> widest = {"512", "1024"};
  std::vector<Case> cases;
  for (const auto& wg : scope.domain.contains("wg") ? scope.domain.at("wg") : widest) {
    const Case shaped = row.with("wg", wg);
    if (find_suite(row.suite).lists_its_sizes()) {
      cases.push_back(shaped);
      continue;
    }
    const u64 tile = Extent::parse(wg).total() * scope.untuned(shaped).count("items");
    for (const u64 n : {tile - 1, 2 * tile + 1}) cases.push_back(fitted(shaped, n, scope));
  }
  return cases;
}

ClimbingBudget::ClimbingBudget(DeviceKind device, double timeout, double share)
    : total_(share * (device == DeviceKind::gpu ? 120 : 10)), longest_rung_(timeout) {}

bool ClimbingBudget::allows(u64 weight) const {
  if (rungs_.empty()) return spent_ < total_;
  const Rung& last = rungs_.back();
  const double step = static_cast<double>(weight) / last.weight;
  double growth = step;
  // Shorter times are mostly a driver's compiling, and say nothing of how the work grows.
  if (rungs_.size() > 1 && last.seconds > 1) {
    const Rung& before = rungs_[rungs_.size() - 2];
    if (last.seconds / before.seconds > 2 * last.weight / before.weight) growth *= step;
  }
  const double expected = last.seconds * growth;
  return spent_ + expected <= total_ && expected <= longest_rung_;
}

void ClimbingBudget::spend(u64 weight, double seconds) {
  spent_ += seconds;
  rungs_.push_back({static_cast<double>(std::max<u64>(weight, 1)), seconds});
}

}  // namespace lockstep

#include "runner/plan/ladder.hpp"

#include <algorithm>

#include "runner/providers/expression.hpp"

namespace lockstep {
namespace {

/// The least size from `n` up that the scope takes, or else its largest.
Case fitted(const Case& row, u64 n, const Scope& scope) {
  const Case sized = scope.untuned(row.with("n", std::to_string(n)));
  const u64 multiple = std::max<u64>(1, evaluate(scope.n_multiple, sized));
  n = ceil_div(n, multiple) * multiple;
  if (!scope.n_max.empty()) n = std::min(n, evaluate(scope.n_max, sized) / multiple * multiple);
  const Case rounded = row.with("n", std::to_string(n));
  return row.with("n", std::to_string(scope.nearest_size(rounded).value_or(n)));
}

}  // namespace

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

std::vector<Case> rungs_of(const Case& row, const Scope& scope) {
  // A prime, and more than any group, so that the last one is partial and is not the first past the
  // power.
  constexpr u64 beyond = 1031;
  const u64 largest = find_suite(row.suite).find_axis("n")->highest;
  std::vector<Case> rungs;
  for (const unsigned power : {12U, 14U, 16U, 18U, 20U, 22U, 24U, 26U, 28U, 30U, 31U, 32U}) {
    const Case rung = fitted(row, (u64{1} << power) + beyond, scope);
    if (rung.count("n") > largest) break;
    if (rungs.empty() || rung["n"] != rungs.back()["n"]) rungs.push_back(rung);
  }
  return rungs;
}

std::vector<Case> wide_shapes_of(const Case& row, const Scope& scope) {
  const std::vector<std::string> widest = {"512", "1024"};
  std::vector<Case> cases;
  for (const auto& wg : scope.domain.contains("wg") ? scope.domain.at("wg") : widest) {
    const Case shaped = row.with("wg", wg);
    const u64 tile = Extent::parse(wg).total() * scope.untuned(shaped).count("items");
    for (const u64 n : {tile - 1, 2 * tile + 1}) cases.push_back(fitted(shaped, n, scope));
  }
  return cases;
}

ClimbingBudget::ClimbingBudget(DeviceKind device, double timeout)
    : total_(device == DeviceKind::gpu ? 120 : 10), longest_rung_(timeout) {}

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

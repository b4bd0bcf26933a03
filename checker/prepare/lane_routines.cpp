#include "checker/prepare/lane_routines.hpp"

#include <algorithm>

namespace lockstep::checker {
namespace {

class RoutineFinder {
 public:
  RoutineFinder(std::map<u64, PreparedFunction>& functions, const PreparedKernel& kernel)
      : functions_(functions), kernel_(kernel) {}

  /// Returns the routine that is the whole function, or null.
  const LaneRoutine* visit(PreparedFunction& function) {
    if (const auto [known, is_new] = wholes_.try_emplace(&function); !is_new) return known->second;
    for (Step& step : function.steps) {
      if (step.op == Op::call) step.callee = routine_called_by(step);
    }
    mark_loops(function);
    const bool needs_frame = !function.variables.empty() || !function.unset_at_entry.empty();
    if (!function.is_pure || needs_frame || needs_other_lanes(function.steps)) return nullptr;
    return wholes_[&function] = &function.routines.emplace_back(function, &function.steps.front(),
                                                                &function.steps.back());
  }

 private:
  const LaneRoutine* routine_called_by(const Step& call) {
    const auto callee = functions_.find(kernel_.literal_in(call.a).value_or(0));
    return callee != functions_.end() && callee->second.suits(call) ? visit(callee->second)
                                                                    : nullptr;
  }

  /// Costs are counted for the lanes together, and old code relies on their being together at a
  /// volatile access.
  [[nodiscard]] bool needs_other_lanes(std::span<const Step> steps) const {
    return std::ranges::any_of(steps, [&](const Step& step) {
      const Site& site = kernel_.sites[step.site];
      if (step.op == Op::call) return step.callee == nullptr;
      if (step.op == Op::atomic) return site.has(Site::is_awaited);
      if (is_access(step.op)) return site.signals();
      return (step.op >= Op::wave && step.op <= Op::copies) || step.op == Op::count;
    });
  }

  /// Going backwards, a loop comes before those within it.
  void mark_loops(PreparedFunction& function) const {
    Step* const steps = function.steps.data();
    const LaneRoutine* outer = nullptr;
    for (size_t end = function.steps.size(); end > 0; --end) {
      const Step& last = steps[end - 1];
      if (last.op != Op::jump || last.targets[0] > &last) continue;
      Step* first = steps + (last.targets[0] - steps);
      if (needs_other_lanes({first, steps + end})) continue;
      while (outer != nullptr && !outer->holds(first)) outer = outer->outer;
      LaneRoutine& loop = function.routines.emplace_back(function, first, &last);
      loop.outer = outer;
      loop.forks = std::ranges::any_of(loop.steps(), [&](const Step& step) {
        return step.op == Op::branch && loop.holds(step.targets[0]) && loop.holds(step.targets[1]);
      });
      outer = first->loop = &loop;
    }
  }

  std::map<u64, PreparedFunction>& functions_;
  const PreparedKernel& kernel_;
  std::map<const PreparedFunction*, const LaneRoutine*> wholes_;
};

}  // namespace

void mark_lane_routines(std::map<u64, PreparedFunction>& functions, const PreparedKernel& kernel) {
  RoutineFinder finder(functions, kernel);
  for (auto& [address, function] : functions) finder.visit(function);
}

}  // namespace lockstep::checker

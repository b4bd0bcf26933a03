#include "checker/prepare/independent_loops.hpp"

#include <algorithm>

namespace lockstep::checker {
namespace {

/// A callee may do anything. Costs are counted for the lanes together, and old code relies on their
/// being together at a volatile access.
bool needs_other_lanes(const Step& step, const Site& site) {
  const Op op = step.op;
  return op == Op::wave || op == Op::barrier || op == Op::pause || op == Op::copies ||
         op == Op::call || op == Op::count || op == Op::fence ||
         (op == Op::atomic && site.has(Site::is_awaited)) ||
         ((op == Op::load || op == Op::store) && site.signals());
}

}  // namespace

void mark_independent_loops(PreparedFunction& function, std::span<const Site> sites) {
  Step* const steps = function.steps.data();
  const StepLoop* outer = nullptr;
  for (size_t end = function.steps.size(); end > 0; --end) {
    const Step& last = steps[end - 1];
    if (last.op != Op::jump || last.targets[0] > &last) continue;
    Step* first = steps + (last.targets[0] - steps);
    const auto is_joint = [&](const Step& step) {
      return needs_other_lanes(step, sites[step.site]);
    };
    if (std::any_of(first, steps + end, is_joint)) continue;
    while (outer != nullptr && !outer->holds(first)) outer = outer->outer;
    StepLoop& loop = function.loops.emplace_back(first, &last, outer);
    loop.forks = std::ranges::any_of(loop.steps(), [&](const Step& step) {
      return step.op == Op::branch && loop.holds(step.targets[0]) && loop.holds(step.targets[1]);
    });
    outer = first->loop = &loop;
  }
}

}  // namespace lockstep::checker

#include "checker/native/lane_values.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::checker {
namespace {

/// Whether the step takes or gives plain bits, which either kind of register could hold.
bool is_typeless(const Step& step) {
  return step.op == Op::move || step.op == Op::spoil || !is_arithmetic(step.op);
}

bool reads_floats(const Step& step) {
  return !is_typeless(step) && is_float(step.op == Op::convert ? step.from : step.type);
}

bool gives_float(const Step& step) {
  return !is_typeless(step) && is_float(step.type) && step.result.width() != Width::flag;
}

/// A result that has no type goes where its first reader wants it.
bool is_held_as_float(const Step& step, Slot result, const LaneRoutine& routine) {
  if (!is_typeless(step)) return gives_float(step);
  for (const Step* later = step.next(); later <= routine.last; later = later->next()) {
    if (std::ranges::count(later->operands(), result) > 0) return reads_floats(*later);
  }
  return false;
}

}  // namespace

LaneValues::LaneValues(const LaneRoutine& routine, const PreparedKernel& kernel, Homes homes)
    : first_slot_(routine.first->slots) {
  list_slots(routine);
  add_mentions(routine, kernel);
  choose_homes(homes);
}

void LaneValues::list_slots(const LaneRoutine& routine) {
  for (const Step& step : routine.steps()) {
    for (const Slot slot : std::span(step.slots, size_t{step.result_count} + step.operand_count))
      cells += cell_of_.try_emplace(slot, cells).second ? 1U : 0U;
    if (is_fixed_for_lane(step.op) && find_given(step) == nullptr)
      given.push_back({&step, cells++});
  }
  const u32 spare = cells++;
  for (const Slot slot : routine.function.parameters)
    parameters.push_back(cell_of_.contains(slot) ? cell_of_.at(slot) : spare);
  is_temporary_.resize(cells);
  for (const Step& step : routine.steps()) {
    if (step.kept_lanes == 0) is_temporary_[cell_of_.at(step.result)] = true;
  }
  for (const auto& [slot, cell] : cell_of_) {
    auto& list = slot.is_constant() ? constants : is_temporary_[cell] ? temporaries : registers;
    list.push_back({slot, cell});
  }
}

/// A cell's values are numbered 2 * cell, and for a temporary float the next.
void LaneValues::add_mentions(const LaneRoutine& routine, const PreparedKernel& kernel) {
  values.resize(2 * size_t{cells});
  usage_.resize(values.size());
  for (const auto& [slot, cell] : cell_of_) {
    values[2 * size_t{cell}] = {cell, slot.width(), false, {}, kernel.literal_in(slot)};
    values[2 * size_t{cell} + 1] = {cell, slot.width(), true};
  }
  std::vector<bool> holds_float(cells);
  u32 depth = 0;
  for (const Step& step : routine.steps()) {
    if (step.loop != nullptr) ++depth;
    const auto mention = [&](Slot slot, bool as_float) {
      const u32 cell = cell_of_.at(slot);
      const u32 value = 2 * cell + (holds_float[cell] ? 1 : 0);
      // An inner loop is taken to run 8 times as often as the one around it.
      const u64 weight = slot.is_constant() ? 0 : u64{1} << std::min(3 * depth, 40U);
      usage_[value].all += weight;
      if (!is_typeless(step))
        (as_float ? usage_[value].as_float : usage_[value].as_integer) += weight;
      return value;
    };
    const size_t first = mentions_.size();
    mentions_.resize(first + step.result_count);
    for (const Slot operand : step.operands())
      mentions_.push_back(mention(operand, reads_floats(step)));
    for (size_t at = 0; at < step.result_count; ++at) {
      const Slot result = step.results()[at];
      const u32 cell = cell_of_.at(result);
      holds_float[cell] = is_temporary_[cell] && is_held_as_float(step, result, routine);
      mentions_[first + at] = mention(result, gives_float(step));
    }
    if (step.op == Op::jump && step.targets[0] <= &step) --depth;
  }
  for (const Copy& copy : registers) {
    const Usage& usage = usage_[2 * size_t{copy.cell}];
    values[2 * size_t{copy.cell}].is_float = usage.as_float > usage.as_integer;
  }
}

void LaneValues::choose_homes(Homes homes) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t value) { return usage_[value].all; });
  Homes taken{0, 0};
  for (const size_t value : order) {
    const auto kind = values[value].is_float ? &Homes::for_floats : &Homes::for_integers;
    if (usage_[value].all > 0 && taken.*kind < homes.*kind)
      values[value].home = static_cast<int>((taken.*kind)++);
  }
}

const LaneValues::Given* LaneValues::find_given(const Step& step) const {
  const auto found = std::ranges::find_if(given, [&](const Given& known) {
    return known.step->op == step.op && known.step->mode == step.mode &&
           known.step->immediate == step.immediate;
  });
  return found != given.end() ? &*found : nullptr;
}

u32 LaneValues::cell_given_for(const Step& step) const { return find_given(step)->cell; }

}  // namespace lockstep::checker

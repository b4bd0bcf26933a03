#include "runner/tuning/shape_grid.hpp"

#include <algorithm>

#include "suites/suite_jobs.hpp"

namespace lockstep {
namespace {

constexpr size_t least_shapes = 60;

u64 count_in(const AxisValues& shape, const char* axis) {
  const Case values{"", shape};
  return values.fixes(axis) ? values.count(axis) : 1;
}

/// The last step that is not above `value`.
size_t step_of(const std::vector<u64>& ladder, u64 value) {
  return static_cast<size_t>(
      std::max<i64>(1, std::ranges::upper_bound(ladder, value) - ladder.begin()) - 1);
}

}  // namespace

ShapeGrid::ShapeGrid(const Case& problem, const AxisValues& current, DeviceKind kind)
    : keeps_tile_(find_suite(problem.suite).tile_is_in_contract()) {
  const bool is_gpu = kind == DeviceKind::gpu;
  const bool has_items = problem.has("items");
  groups_ = is_gpu ? std::vector<u64>{32, 64, 128, 256, 512, 1024}
                   : std::vector<u64>{1, 2, 4, 8, 16, 32, 64};
  items_ = has_items ? std::vector<u64>{1, 2, 4, 8, 16, 32, 64} : std::vector<u64>{1};
  fill(problem, current, kind);
  if (keeps_tile_ || points_.size() >= least_shapes) return;

  groups_ = is_gpu ? std::vector<u64>{32, 64, 128, 192, 256, 384, 512, 1024}
                   : std::vector<u64>{1, 2, 4, 8, 16, 32, 64, 128};
  if (has_items) {
    items_ = {1, 2, 3, 4, 6, 8, 12, 16, 32, 64};
  } else {
    groups_.clear();
    for (u64 step = 1; step <= 64; ++step) groups_.push_back(step * (is_gpu ? 16 : 1));
  }
  fill(problem, current, kind);
}

void ShapeGrid::fill(const Case& problem, const AxisValues& current, DeviceKind kind) {
  const Suite& suite = find_suite(problem.suite);
  const Axis* items_axis = suite.find_axis("items");
  const u64 tile = count_in(current, "wg") * count_in(current, "items");
  points_.clear();
  for (const std::string& algo : suite.find_axis("algo")->words) {
    if (algo == "auto" || !job_of<Tunable>(suite).may_be_tuned_to(algo) ||
        (algo == "runs" && kind == DeviceKind::gpu))
      continue;
    for (size_t group = 0; group < groups_.size(); ++group) {
      for (size_t items = 0; items < items_.size(); ++items) {
        if (keeps_tile_ && groups_[group] * items_[items] != tile) continue;
        Case subject = problem.with("algo", algo).with("wg", std::to_string(groups_[group]));
        if (items_axis != nullptr && items_[items] > items_axis->highest) continue;
        if (items_axis != nullptr) subject.set("items", std::to_string(items_[items]));
        if (suite.conflict(subject).empty())
          points_.push_back({std::move(subject), {group, items}});
      }
    }
  }
}

std::vector<Case> ShapeGrid::all() const {
  std::vector<Case> cases;
  std::ranges::transform(points_, std::back_inserter(cases), &Point::subject);
  return cases;
}

std::vector<Case> ShapeGrid::coarse() const {
  // One long ladder is taken in longer strides.
  const size_t stride = items_.size() > 1 ? 2 : 8;
  std::vector<Case> cases;
  for (const auto& [subject, place] : points_) {
    const bool is_on_step =
        place[0] % stride == stride - 1 && (place[1] % 2 == 1 || items_.size() == 1);
    if (is_on_step || keeps_tile_) cases.push_back(subject);
  }
  return cases;
}

std::vector<Case> ShapeGrid::around(const AxisValues& shape) const {
  const std::array centre = {step_of(groups_, count_in(shape, "wg")),
                             step_of(items_, count_in(shape, "items"))};
  const auto is_near = [](size_t a, size_t b) { return a + 1 >= b && b + 1 >= a; };
  const std::string algo = Case{"", shape}["algo"];
  std::vector<Case> cases;
  for (const auto& [subject, place] : points_) {
    if (subject["algo"] == algo && is_near(place[0], centre[0]) && is_near(place[1], centre[1]))
      cases.push_back(subject);
  }
  return cases;
}

}  // namespace lockstep

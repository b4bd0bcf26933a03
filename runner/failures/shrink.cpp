#include "runner/failures/shrink.hpp"

#include <set>

#include "reports/failure_groups.hpp"
#include "suites/suite.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

class Shrinker {
 public:
  Shrinker(const CaseResult& failure, const Attempt& attempt, double seconds)
      : suite_(find_suite(failure.suite)),
        attempt_(attempt),
        seconds_(seconds),
        cause_(identity_of_cause(failure)),
        best_(failure),
        subject_{failure.suite, failure.axes} {}

  CaseResult run() {
    for (std::string before; before != best_.id;) {
      before = best_.id;
      // A new size needs no new build, so sizes go first, and again after each change of shape.
      shrink_size();
      for (const Axis& axis : suite_.axes()) {
        if (!contains(suite_.size_axes(), axis.name) && is_count(axis) && !axis.is_listed_only &&
            shrink_count(axis))
          shrink_size();
      }
      const bool may_simplify =
          subject_["data"] != "file" && contains(suite_.find_axis("data")->words, "ones");
      if (may_simplify && subject_["data"] != "ones" && !try_value("data", "ones")) {
        try_value("data", "digits");
      }
    }
    for (const Axis& axis : suite_.axes()) {
      if (axis.steers_plan || (is_count(axis) && !axis.is_listed_only) || axis.name == "data" ||
          axis.name == "impl")
        continue;
      const bool is_files_type = axis.name == "type" && subject_["data"] == "file";
      if (!axis.fallback.empty() && !is_files_type) try_value(axis.name, axis.fallback);
    }
    return best_;
  }

 private:
  static bool is_count(const Axis& axis) {
    return axis.kind == Axis::Kind::count || axis.kind == Axis::Kind::extent;
  }

  [[nodiscard]] u64 used(const std::string& axis) const {
    const std::string value = best_.used(axis);
    if (!is_digits(value.substr(0, 1))) return 0;
    return is_digits(value) ? std::stoull(value) : Extent::parse(value).total();
  }

  bool try_value(const std::string& axis, const std::string& value) {
    const Case candidate = subject_.with(axis, value);
    if (value == subject_[axis] || clock_.seconds() > seconds_ ||
        !tried_.insert(candidate.id()).second) {
      return false;
    }
    const auto result = attempt_(candidate);
    if (!result || result->id == best_.id || result->status != best_.status ||
        identity_of_cause(*result) != cause_)
      return false;
    best_ = *result;
    subject_ = {best_.suite, best_.axes};
    return true;
  }

  /// Takes the least of `values` below the current one that still fails.
  bool try_least(const std::string& axis, const std::set<u64>& values) {
    return std::any_of(values.begin(), values.lower_bound(used(axis)),
                       [&](u64 value) { return try_value(axis, std::to_string(value)); });
  }

  bool shrink_count(const Axis& axis) {
    std::set<u64> values = {0, 1, 2, 3, 4, 8, 16, 32, 33, 64, 65, used(axis.name) / 2};
    values.erase(values.begin(), values.lower_bound(axis.lowest));
    return try_least(axis.name, values);
  }

  void shrink_size() {
    const u64 tile = std::max<u64>(1, used("wg")) * std::max<u64>(1, used("items"));
    for (const std::string& axis : suite_.size_axes()) {
      if (suite_.find_axis(axis)->is_listed_only) continue;
      try_least(axis, {1, 2, 3, 4, 5, 6, 7, 8, tile, tile + 1, 2 * tile, 2 * tile + 1});
      for (u64 step = used(axis) / 2; step > 0; step /= 2) {
        while (step < used(axis) && try_value(axis, std::to_string(used(axis) - step))) continue;
      }
    }
  }

  const Suite& suite_;
  const Attempt& attempt_;
  double seconds_;
  std::string cause_;
  CaseResult best_;
  Case subject_;
  std::set<std::string> tried_;
  Stopwatch clock_;
};

}  // namespace

CaseResult shrink(const CaseResult& failure, const Attempt& attempt, double seconds) {
  return Shrinker(failure, attempt, seconds).run();
}

}  // namespace lockstep

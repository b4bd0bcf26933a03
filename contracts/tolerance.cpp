#include "contracts/tolerance.hpp"

#include <cmath>
#include <mutex>

#include "contracts/wrong_region.hpp"
#include "support/parallel.hpp"

namespace lockstep {
namespace {

constexpr double beyond_any_tolerance = std::numeric_limits<double>::infinity();

double usual_tolerance(ElementType type) {
  return size_of(type) == 8 ? 1e-10 : size_of(type) == 4 ? 1e-4 : 1e-2;
}

/// The chunks' sums are added in order, so the result is the same on any number of cores.
template <class T>
double root_mean_square(std::span<const T> items) {
  // Its range holds the square of any double.
  using Sum = std::conditional_t<sizeof(T) == 8, long double, double>;
  std::vector<std::pair<Sum, u64>> chunks(ceil_div(items.size(), chunk_items) + 1);
  for_each_chunk(items.size(), [&](u64 begin, u64 end) {
    Sum squares = 0;
    u64 finite = 0;
    for (u64 index = begin; index < end; ++index) {
      const auto item = convert<Sum>(items[index]);
      if (!std::isfinite(item)) continue;
      squares += item * item;
      ++finite;
    }
    chunks[begin / chunk_items] = {squares, finite};
  });
  Sum squares = 0;
  u64 finite = 0;
  for (const auto& chunk : chunks) {
    squares += chunk.first;
    finite += chunk.second;
  }
  return finite == 0 ? 0 : static_cast<double>(std::sqrt(squares / static_cast<Sum>(finite)));
}

/// One output's expected items, and the rule for them.
template <class T>
class Expected {
 public:
  Expected(const ContractBuffer& buffer, const HostArray& items) : items_(items.as<const T>()) {
    if constexpr (is_float_v<T>) {
      tolerance_ = buffer.tolerance.value_or(usual_tolerance(items.type()));
      rms_ = root_mean_square(items_);
    }
  }

  [[nodiscard]] double tolerance() const { return tolerance_; }

  /// As a share of |want| + rms, and so to be held against the tolerance.
  [[nodiscard]] double error_of(T got, u64 index) const {
    if constexpr (is_float_v<T>) {
      const auto wanted = convert<double>(items_[index]);
      const auto given = convert<double>(got);
      if (given == wanted || (std::isnan(given) && std::isnan(wanted))) return 0;
      // Halved, so that neither overflows.
      const double error = std::fabs(given / 2 - wanted / 2) / (std::fabs(wanted) / 2 + rms_ / 2);
      if (!std::isfinite(error)) return beyond_any_tolerance;
      return std::max(error, std::numeric_limits<double>::min());
    } else {
      return got == items_[index] ? 0 : beyond_any_tolerance;
    }
  }

  [[nodiscard]] double worst_error_of(std::span<const T> got) const {
    std::mutex mutex;
    double worst = 0;
    for_each_chunk(got.size(), [&](u64 begin, u64 end) {
      double own = 0;
      for (u64 index = begin; index < end; ++index)
        own = std::max(own, error_of(got[index], index));
      const std::lock_guard lock(mutex);
      worst = std::max(worst, own);
    });
    return worst;
  }

  template <class ItemAt>
  [[nodiscard]] bool would_pass(const ItemAt& item_at) const {
    for (u64 index = 0; index < items_.size(); ++index) {
      if (error_of(item_at(index), index) > tolerance_) return false;
    }
    return true;
  }

 private:
  std::span<const T> items_;
  double tolerance_ = 0;
  double rms_ = 0;
};

template <class T>
Difference locate(const ContractBuffer& buffer, const Case& subject, const Expected<T>& rule,
                  const HostArray& expected, const HostArray& output) {
  WrongRegion region(buffer.in(subject).shape, buffer.shape);
  Difference difference{buffer.name, 0, "", ""};
  const auto got = output.as<const T>();
  for (u64 index = 0; index < got.size(); ++index) {
    if (rule.error_of(got[index], index) <= rule.tolerance()) continue;
    if (difference.count++ == 0) difference.index = index;
    region.add(index);
  }
  difference.expected = expected.at(difference.index).text();
  difference.actual = output.at(difference.index).text();
  difference.coordinates = region.coordinates_of(difference.index);
  difference.region = region.text();
  return difference;
}

/// What adding up the longest dimension in order may lose. The ladder's rung below passed, and
/// rounding grows at most with the square of a step of 4, so far more than the tolerance is no
/// rounding.
double serial_rounding(const Contract& contract, const Case& subject, ElementType type,
                       double tolerance) {
  u64 longest = 1;
  for (const ContractBuffer& input : contract.inputs) {
    for (const u64 size : input.in(subject).shape) longest = std::max(longest, size);
  }
  return std::min({0.02, 16 * tolerance,
                   std::ldexp(static_cast<double>(longest), -float_format(type).precision)});
}

}  // namespace

Verdict judge_outputs(const Contract& contract, const Case& subject, const HostArrays& inputs,
                      const HostArrays& expected, const HostArrays& outputs) {
  Verdict verdict{.is_telling = false};
  const auto raise = [&](const char* metric, double value) {
    verdict.metrics[metric] = std::max(verdict.metrics[metric], value);
  };
  for (const ContractBuffer& buffer : contract.outputs) {
    const HostArray& wanted = expected.at(buffer.name);
    const HostArray& output = outputs.at(buffer.name);
    visit_type(wanted.type(), [&]<class T>(T zero) {
      const Expected<T> rule(buffer, wanted);
      const double worst = rule.worst_error_of(output.as<const T>());
      if (is_float_v<T> && rule.tolerance() > 0)
        raise("error_bound_share", worst / rule.tolerance());
      if (worst > rule.tolerance()) {
        raise(rounding_metric,
              is_float_v<T>
                  ? worst / serial_rounding(contract, subject, wanted.type(), rule.tolerance())
                  : worst);
        if (!verdict.difference) verdict.difference = locate(buffer, subject, rule, wanted, output);
      }
      const bool needs_no_update = inputs.contains(buffer.name) &&
                                   rule.would_pass([before = inputs.at(buffer.name).as<const T>()](
                                                       u64 at) { return before[at]; });
      verdict.is_telling |= !needs_no_update && !rule.would_pass([&](u64) { return zero; });
    });
  }
  return verdict;
}

}  // namespace lockstep

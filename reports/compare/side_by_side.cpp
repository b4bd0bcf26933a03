#include "reports/compare/side_by_side.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "core/errors.hpp"
#include "reports/statistics.hpp"
#include "reports/terminal/text_table.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Cases = std::vector<const CaseResult*>;

const std::vector<std::string> shape_names = {"wg", "items", "algo", "path"};

/// The same problem, solved at any shape by either side.
struct Work {
  Cases first;
  Cases second;
};

std::string side_of(const CaseResult& result, const std::string& axis) {
  return axis == "device" ? result.device : result.axis(axis);
}

/// The axes that choose how a case is computed. A contract's also has its kernel's parameters.
std::vector<std::string> shape_of(const CaseResult& result) {
  if (!result.size) return shape_names;
  std::vector<std::string> names;
  for (const auto& [name, value] : result.axes) {
    if (value == "auto" ||
        std::ranges::count(result.resolved, name, &CaseResult::Values::value_type::first) > 0)
      names.push_back(name);
  }
  return names;
}

std::string work_key(const CaseResult& result, const std::string& axis, const std::string& device) {
  std::string key = result.suite + "/" + (axis == "device" ? "" : device);
  for (const auto& [name, value] : result.axes) {
    const bool follows_type = axis == "type" && name == "acc" && value == result.axis("type");
    if (result.size) {
      // A description is in one language, so across devices a contract's implementations may
      // differ.
      const bool is_free =
          name == axis || contains(shape_of(result), name) || (name == "impl" && axis == "device");
      if (!is_free) key.append("/").append(value);
      continue;
    }
    // Where each work-item has one item, the group size is part of the problem.
    const bool is_shape = contains(shape_names, name) && !result.axis("items").empty();
    if (name == axis || follows_type || is_shape || name == "algo" || name == "path") continue;
    key.append("/").append(value);
  }
  return key;
}

/// A side that takes no shape, such as a vendor's library, matches any.
bool share_shape(const CaseResult& a, const CaseResult& b, const std::string& axis) {
  return std::ranges::all_of(shape_of(a), [&](const std::string& name) {
    return name == axis || a.used(name) == b.used(name) || a.used(name) == "auto" ||
           b.used(name) == "auto";
  });
}

const CaseResult* fastest(const Cases& cases) {
  const CaseResult* best = nullptr;
  for (const CaseResult* result : cases) {
    if (result->time && (best == nullptr || result->time->median_ns < best->time->median_ns)) {
      best = result;
    }
  }
  return best;
}

double speed_ratio(const CaseResult& a, const CaseResult& b) {
  return b.time.value().median_ns / a.time.value().median_ns;
}

std::string format_ratio(const std::vector<double>& ratios) {
  return ratios.empty() ? "-" : fmt::format("{:.3f}x", geometric_mean(ratios));
}

class PairOfSides {
 public:
  PairOfSides(const Report& report, std::string axis, std::string first, std::string second)
      : axis_(std::move(axis)), first_(std::move(first)), second_(std::move(second)) {
    std::unordered_map<std::string, size_t> places;
    const auto add = [&](const CaseResult& result, const std::string& device) {
      const size_t place =
          places.try_emplace(work_key(result, axis_, device), works_.size()).first->second;
      works_.resize(places.size());
      (side_of(result, axis_) == first_ ? works_[place].first : works_[place].second)
          .push_back(&result);
    };
    for (const CaseResult& result : report.cases) {
      const std::string side = side_of(result, axis_);
      if (result.status == Status::skip || (side != first_ && side != second_)) continue;
      // A peer that runs on the host is set against every device.
      const bool is_host_peer = axis_ == "impl" && result.device == "cpu" && side != "lockstep";
      add(result, result.device);
      for (const DeviceRecord& device : report.head.devices) {
        if (is_host_peer && device.id != result.device) add(result, device.id);
      }
    }
    std::erase_if(works_,
                  [](const Work& work) { return work.first.empty() || work.second.empty(); });
  }

  [[nodiscard]] SideBySide agreement() const {
    constexpr std::uint64_t most_listed = 10;
    std::uint64_t agree = 0;
    std::uint64_t identical = 0;
    std::uint64_t both_fail = 0;
    SideBySide result;
    for (const Work& work : works_) {
      for (const auto& [a, other] : pairs_of(work)) {
        const CaseResult& b = *other;
        if (is_failure(a->status) && is_failure(b.status)) {
          ++both_fail;
        } else if (a->status == b.status) {
          ++agree;
          identical += a->digest == b.digest && !b.digest.empty() ? 1 : 0;
        } else if (result.disagreements++ < most_listed) {
          result.text +=
              fmt::format("  {}: {} against {}\n", a->id, name_of(a->status), name_of(b.status));
        }
      }
    }
    result.text = fmt::format("{} agree ({} bit for bit), {} disagree, {} fail on both sides.\n{}",
                              count_of(agree, "case"), identical, result.disagreements, both_fail,
                              result.text);
    return result;
  }

  [[nodiscard]] std::string speeds() const {
    std::vector<const Work*> timed;
    Cases bests;
    for (const Work& work : works_) {
      if (fastest(work.first) == nullptr || fastest(work.second) == nullptr) continue;
      timed.push_back(&work);
      bests.push_back(fastest(work.first));
    }
    if (timed.empty()) return "No case was timed on both sides.\n";
    const auto labels = short_labels(bests, {"n", axis_});
    const bool shows_device = axis_ != "device";
    TextTable table({"suite", shows_device ? "device" : "", "case", ">n", ">" + first_,
                     ">" + second_, ">equal shapes", ">each one's best"});
    std::map<std::string, std::pair<std::vector<double>, std::vector<double>>> by_suite;
    for (size_t index = 0; index < timed.size(); ++index) {
      const CaseResult& a = *bests[index];
      const CaseResult& b = *fastest(timed[index]->second);
      const auto equal = ratios_at_equal_shapes(*timed[index]);
      auto& [suite_equal, suite_best] = by_suite[a.suite];
      if (!equal.empty()) suite_equal.push_back(geometric_mean(equal));
      suite_best.push_back(speed_ratio(a, b));
      table.add({a.suite, shows_device ? a.device : "", labels[index], format_size(a.size_text()),
                 format_duration(a.time->median_ns), format_duration(b.time->median_ns),
                 format_ratio(equal), format_ratio({suite_best.back()})});
    }
    for (const auto& [suite, ratios] : by_suite) {
      table.add({suite, "", "geometric mean", "", "", "", format_ratio(ratios.first),
                 format_ratio(ratios.second)});
    }
    return fmt::format("A ratio above 1 means that {} is faster.\n{}", first_, table.text());
  }

 private:
  /// Every case of either side, with its counterpart.
  [[nodiscard]] std::vector<std::pair<const CaseResult*, const CaseResult*>> pairs_of(
      const Work& work) const {
    std::vector<std::pair<const CaseResult*, const CaseResult*>> pairs;
    std::set<const CaseResult*> paired;
    for (const CaseResult* a : work.first)
      paired.insert(pairs.emplace_back(a, &counterpart(*a, work.second)).second);
    for (const CaseResult* b : work.second) {
      if (!paired.contains(b)) pairs.emplace_back(&counterpart(*b, work.first), b);
    }
    return pairs;
  }

  /// The other side's case with the same requested shape, else with the nearest one.
  [[nodiscard]] const CaseResult& counterpart(const CaseResult& a, const Cases& others) const {
    const auto likeness = [&](const CaseResult* b) {
      return std::pair(a.axis("impl") == b->axis("impl"),
                       std::ranges::count_if(shape_of(a), [&](const std::string& name) {
                         return a.axis(name) == b->axis(name);
                       }));
    };
    return **std::max_element(others.begin(), others.end(), [&](const auto* x, const auto* y) {
      return likeness(x) < likeness(y);
    });
  }

  [[nodiscard]] std::vector<double> ratios_at_equal_shapes(const Work& work) const {
    std::vector<double> ratios;
    for (const CaseResult* a : work.first) {
      const CaseResult& b = counterpart(*a, work.second);
      if (a->time && b.time && share_shape(*a, b, axis_)) ratios.push_back(speed_ratio(*a, b));
    }
    return ratios;
  }

  std::string axis_;
  std::string first_;
  std::string second_;
  std::vector<Work> works_;
};

std::string same_card(const Report& report, const std::string& first, const std::string& second) {
  std::vector<std::string> addresses;
  for (const DeviceRecord& device : report.head.devices) {
    const bool is_side = device.id == first || device.id == second;
    if (is_side && !device.pci.empty()) addresses.push_back(device.pci);
  }
  if (addresses.size() != 2) return "Not known to be one card: a side has no PCI address.\n";
  if (addresses[0] == addresses[1]) return "Both sides are one card, at " + addresses[0] + ".\n";
  if (addresses[0].ends_with(addresses[1]) || addresses[1].ends_with(addresses[0])) {
    return "The sides may be one card, at " + join(addresses, " and ") +
           ": one driver gives no PCI domain.\n";
  }
  return "The sides are different cards, at " + join(addresses, " and ") + ".\n";
}

std::vector<std::string> find_sides(const Report& report, const std::string& axis) {
  std::vector<std::string> sides;
  std::vector<std::string> axes = {"device"};
  for (const CaseResult& result : report.cases) {
    const std::string side = side_of(result, axis);
    if (!side.empty() && !contains(sides, side)) sides.push_back(side);
    for (const auto& entry : result.axes) {
      if (!contains(axes, entry.first)) axes.push_back(entry.first);
    }
  }
  if (!contains(axes, axis)) {
    throw UsageError(fmt::format("unknown axis '{}'; valid: {}", axis, join(axes, ", ")));
  }
  if (sides.size() < 2) throw UsageError("the report has fewer than two values of " + axis);
  return sides;
}

}  // namespace

SideBySide compare_sides(const Report& report, const std::string& axis) {
  const auto sides = find_sides(report, axis);
  // With many sides, every pair would be too much to read.
  constexpr size_t most_sides_paired = 4;
  const size_t firsts = sides.size() <= most_sides_paired ? sides.size() : 1;
  SideBySide result{report.head.run.is_complete ? "" : "The report is partial.\n\n"};
  for (size_t first = 0; first < firsts; ++first) {
    for (size_t second = first + 1; second < sides.size(); ++second) {
      const PairOfSides pair(report, axis, sides[first], sides[second]);
      const SideBySide agreement = pair.agreement();
      result.disagreements += agreement.disagreements;
      result.text += fmt::format(
          "{}: {} against {}\n{}{}{}\n", axis, sides[first], sides[second],
          axis == "device" ? same_card(report, sides[first], sides[second])
                           : "Each ratio is within one device, or against a peer on cpu.\n",
          agreement.text, pair.speeds());
    }
  }
  return result;
}

}  // namespace lockstep

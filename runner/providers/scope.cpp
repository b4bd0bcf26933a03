#include "runner/providers/scope.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

bool holds(const std::string& condition, const Case& subject) {
  try {
    return evaluate_signed(condition,
                           kernel_support(find_suite(subject.suite)).numbered(subject)) != 0;
  } catch (const UndefinedValue&) {
    return false;
  }
}

std::string size_fault(const Scope& scope, const Case& subject) {
  if (scope.n_multiple == "1" && scope.n_max.empty() && scope.where.empty()) return "";
  const Case sized = scope.untuned(subject);
  const u64 n = subject.has("n") ? subject.count("n") : 0;
  if (n % std::max<u64>(1, evaluate(scope.n_multiple, sized)) != 0)
    return "n is not a multiple of " + scope.n_multiple;
  if (!scope.n_max.empty() && n > evaluate(scope.n_max, sized)) return "n is above " + scope.n_max;
  return scope.where.empty() || holds(scope.where, sized) ? "" : "it is not where " + scope.where;
}

/// A condition cannot be solved in general. But kernels ask for multiples and bounds that are made
/// of powers of two, the tile and the condition's own numbers, or for squares.
std::set<u64> likely_sizes(const Scope& scope, const Case& sized, u64 n) {
  constexpr u64 largest = u64{1} << 40U;
  const u64 multiple = std::max<u64>(1, evaluate(scope.n_multiple, sized));
  std::set<u64> numbers = {1};
  std::string digits = scope.where + " " + find_suite(sized.suite).condition();
  for (const auto& parameter : scope.parameters) digits += " " + sized[parameter.first];
  std::ranges::replace_if(
      digits, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
  for (const auto& word : split_words(digits)) {
    if (word.size() < 12) numbers.insert(std::max<u64>(1, std::stoull(word)));
  }
  const u64 wg = sized.has("wg") ? Extent::parse(sized["wg"]).total() : 1;
  const u64 tile = saturating_multiply(wg, is_digits(sized["items"]) ? sized.count("items") : 1);
  const auto root = static_cast<u64>(std::ceil(std::sqrt(static_cast<double>(n))));
  std::set<u64> sizes = {root * root};
  if (!scope.n_max.empty()) sizes.insert(evaluate(scope.n_max, sized) / multiple * multiple);
  for (const u64 number : numbers) {
    for (const u64 factor : {u64{1}, multiple, wg, tile, saturating_multiply(wg, wg)}) {
      for (u64 unit = saturating_multiply(number, factor); unit > 0 && unit < largest; unit *= 2) {
        const u64 up = ceil_div(n, unit) * unit;
        sizes.insert({unit - 1, unit, unit + 1, up, up + 1, up + unit - 1, up + unit});
      }
    }
  }
  return sizes;
}

}  // namespace

void Scope::close_unnamed_axes(const Suite& suite, const std::vector<std::string>& named) {
  for (const Axis& axis : suite.axes()) {
    if (axis.is_opt_in && !contains(named, axis.name))
      domain.try_emplace(axis.name, 1, axis.fallback);
  }
}

Case Scope::pinned(const Suite& suite, Case subject) const {
  for (const Axis& axis : suite.axes()) {
    if (axis.steers_plan && !contains(obeys, axis.name)) subject.set(axis.name, axis.fallback);
  }
  return subject;
}

Case Scope::laid_out(Case subject) const {
  for (const auto& [axis, expression] : layout) {
    const Case sized = kernel_support(find_suite(subject.suite)).numbered(untuned(subject));
    subject.set(axis, std::to_string(evaluate(expression, sized)));
  }
  return subject;
}

Case Scope::untuned(Case subject) const {
  for (const auto& [axis, values] : parameters) {
    if (!subject.fixes(axis)) subject.set(axis, values.front());
  }
  for (const auto& [axis, usual] : {std::pair{"wg", untuned_group_size}, {"items", 1}}) {
    if (subject.fixes(axis)) continue;
    subject.set(axis, domain.contains(axis) ? domain.at(axis).front() : std::to_string(usual));
  }
  return subject;
}

std::string Scope::excludes_by(const std::string& axis, const Case& subject) const {
  if (!domain.contains(axis) || !subject.fixes(axis) || contains(domain.at(axis), subject[axis]))
    return "";
  return fmt::format("{}={} is not in its domain, {}", axis, subject[axis],
                     join(domain.at(axis), ","));
}

std::string Scope::excludes(const Case& subject) const {
  if (!takes_group_shapes && has_text(subject["wg"], "x")) return "its groups have one dimension";
  for (const auto& entry : domain) {
    if (auto why = excludes_by(entry.first, subject); !why.empty()) return why;
  }
  if (!takes_nan && subject["data"] == "extremes" && subject.has("type") &&
      is_float(subject.type())) {
    return "it takes no NaN";
  }
  return size_fault(*this, subject);
}

std::optional<u64> Scope::nearest_size(const Case& subject,
                                       const std::vector<std::string>& axes) const {
  const Suite& suite = find_suite(subject.suite);
  const Case sized = untuned(subject);
  const u64 n = subject.count(axes.at(0));
  const auto fits = [&](u64 size) {
    const Case moved = sized.with_each(axes, size);
    return size_fault(*this, moved).empty() &&
           (suite.condition().empty() || suite.conflict(moved).empty());
  };
  if (fits(n)) return n;
  const std::set<u64> sizes = likely_sizes(*this, sized, n);
  const auto above = std::find_if(sizes.lower_bound(n), sizes.end(), fits);
  if (above != sizes.end()) return *above;
  const auto below = std::find_if(std::reverse_iterator(sizes.lower_bound(n)), sizes.rend(), fits);
  return below != sizes.rend() ? std::optional(*below) : std::nullopt;
}

bool Scope::excludes_at_any_size(const Case& subject) const {
  if (find_suite(subject.suite).lists_its_sizes()) return !excludes(subject).empty();
  const Case empty = subject.with("n", "0");
  const auto size = where.empty() ? 0 : nearest_size(empty);
  return !size || !excludes(subject.with("n", std::to_string(*size))).empty();
}

bool ProviderInfo::serves(const Case& subject, const DeviceInfo& device) const {
  return name == subject["impl"] && suites.contains(subject.suite) &&
         (language == Language::none || language == device.language);
}

const ProviderInfo* find_provider(const std::vector<ProviderInfo>& providers, const Case& subject,
                                  const DeviceInfo& device) {
  for (const ProviderInfo& provider : providers) {
    if (provider.serves(subject, device)) return &provider;
  }
  return nullptr;
}

}  // namespace lockstep

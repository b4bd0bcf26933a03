#include "runner/providers/scope.hpp"

#include <fmt/format.h>

#include "runner/providers/expression.hpp"
#include "support/text.hpp"

namespace lockstep {

Case Scope::pinned(const Suite& suite, Case subject) const {
  for (const Axis& axis : suite.axes()) {
    if (axis.steers_plan && !contains(obeys, axis.name)) subject.set(axis.name, axis.fallback);
  }
  return subject;
}

Case Scope::laid_out(Case subject) const {
  for (const auto& [axis, expression] : layout) {
    const Case sized = find_suite(subject.suite).numbered(untuned(subject));
    subject.set(axis, std::to_string(evaluate(expression, sized)));
  }
  return subject;
}

Case Scope::untuned(Case subject) const {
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
  if (n_multiple == "1" && n_max.empty()) return "";
  const Case sized = untuned(subject);
  if (subject.count("n") % std::max<u64>(1, evaluate(n_multiple, sized)) != 0) {
    return "n is not a multiple of " + n_multiple;
  }
  return !n_max.empty() && subject.count("n") > evaluate(n_max, sized) ? "n is above " + n_max : "";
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

#include "suites/case.hpp"

#include "suites/suite.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// None for a suite that is another tool's.
std::span<const Axis> axes_of(const std::string& name) {
  const auto found = std::ranges::find(all_suites(), name, &Suite::name);
  return found == all_suites().end() ? std::span<const Axis>() : (*found)->axes();
}

}  // namespace

std::string Case::id() const { return id_without({}); }

std::string Case::id_without(const std::vector<std::string>& ignored) const {
  std::string text = suite;
  const auto known = axes_of(suite);
  for (const auto& entry : axes) {
    const auto goes_without_saying = [&](const Axis& axis) {
      return axis.is_tacit && axis.name == entry.first && axis.fallback == entry.second;
    };
    if (!contains(ignored, entry.first) && std::ranges::none_of(known, goes_without_saying))
      text.append("/").append(entry.first).append("=").append(entry.second);
  }
  return text;
}

Case Case::parse(std::string_view id) {
  const auto parts = split(id, '/');
  Case parsed{parts[0], {}};
  parsed.axes.reserve(parts.size());
  for (size_t index = 1; index < parts.size(); ++index) {
    const size_t equals = parts[index].find('=');
    if (equals == std::string::npos) throw UsageError("'" + std::string(id) + "' is not a case id");
    parsed.axes.emplace_back(parts[index].substr(0, equals), parts[index].substr(equals + 1));
  }
  const auto known = axes_of(parsed.suite);
  for (size_t index = 0; index < known.size(); ++index) {
    if (!known[index].is_tacit || parsed.has(known[index].name)) continue;
    const auto place = parsed.axes.begin() + static_cast<i64>(std::min(index, parsed.axes.size()));
    parsed.axes.emplace(place, known[index].name, known[index].fallback);
  }
  return parsed;
}

const std::string& Case::operator[](std::string_view axis) const {
  static const std::string open;
  for (const auto& [name, value] : axes) {
    if (name == axis) return value;
  }
  return open;
}

bool Case::fixes(std::string_view axis) const { return has(axis) && (*this)[axis] != "auto"; }

u64 Case::count(std::string_view axis) const { return std::stoull((*this)[axis]); }

ElementType Case::type(std::string_view axis) const { return parse_element_type((*this)[axis]); }

void Case::set(std::string_view axis, std::string value) {
  for (auto& [name, current] : axes) {
    if (name != axis) continue;
    current = std::move(value);
    return;
  }
  axes.emplace_back(axis, std::move(value));
}

Case Case::with_each(const std::vector<std::string>& names, u64 count) const {
  Case changed = *this;
  for (const std::string& name : names) changed.set(name, std::to_string(count));
  return changed;
}

Case Case::with(std::string_view axis, std::string value) const {
  Case changed = *this;
  changed.set(axis, std::move(value));
  return changed;
}

}  // namespace lockstep

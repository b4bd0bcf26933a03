#include "suites/case.hpp"

#include "support/text.hpp"

namespace lockstep {

std::string Case::id() const { return id_without({}); }

std::string Case::id_without(const std::vector<std::string>& ignored) const {
  std::string text = suite;
  for (const auto& [axis, value] : axes) {
    if (!contains(ignored, axis)) text.append("/").append(axis).append("=").append(value);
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

Case Case::with(std::string_view axis, std::string value) const {
  Case changed = *this;
  changed.set(axis, std::move(value));
  return changed;
}

}  // namespace lockstep

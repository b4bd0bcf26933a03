#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/launch.hpp"

namespace lockstep {

using AxisValues = std::vector<std::pair<std::string, std::string>>;

/// One point of a sweep: a suite, and a value for each of its axes. While a sweep is being planned,
/// some axes may still be open.
struct Case {
  std::string suite;
  AxisValues axes;

  /// Such as "reduce/type=u32/op=add/n=5".
  [[nodiscard]] std::string id() const;
  static Case parse(std::string_view id);

  /// Empty if the axis is open or is not the suite's.
  [[nodiscard]] const std::string& operator[](std::string_view axis) const;
  [[nodiscard]] bool has(std::string_view axis) const { return !(*this)[axis].empty(); }
  /// Whether the axis has a value other than `auto`.
  [[nodiscard]] bool fixes(std::string_view axis) const;
  [[nodiscard]] u64 count(std::string_view axis) const;
  [[nodiscard]] bool flag(std::string_view axis) const { return (*this)[axis] == "true"; }
  [[nodiscard]] ElementType type(std::string_view axis = "type") const;
  /// `name` is a type, or an axis whose value is one.
  [[nodiscard]] ElementType type_named(const std::string& name) const {
    return has(name) ? type(name) : parse_element_type(name);
  }

  void set(std::string_view axis, std::string value);
  [[nodiscard]] Case with(std::string_view axis, std::string value) const;
  [[nodiscard]] Case with_each(const std::vector<std::string>& names, u64 count) const;
  /// The id without these axes, which names all the cases that differ only in them.
  [[nodiscard]] std::string id_without(const std::vector<std::string>& ignored) const;
};

}  // namespace lockstep

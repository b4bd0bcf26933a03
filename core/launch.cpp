#include "core/launch.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lockstep {

std::string Extent::text() const {
  if (z > 1) return fmt::format("{}x{}x{}", x, y, z);
  return y > 1 ? fmt::format("{}x{}", x, y) : std::to_string(x);
}

Extent Extent::parse(std::string_view text) {
  const auto parts = split(text, 'x');
  std::array<u64, 3> sizes = {1, 1, 1};
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    if (axis >= sizes.size() || !is_digits(parts[axis]) || parts[axis].size() > 9 ||
        std::stoull(parts[axis]) == 0) {
      throw UsageError(
          fmt::format("'{}' is not a work-group shape such as 256, 16x4 or 4x4x2", text));
    }
    sizes.at(axis) = std::stoull(parts[axis]);
  }
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace lockstep

#pragma once

#include <cstdint>

namespace lockstep {

/// IEEE 754 binary16 storage. The supported compilers share no built-in type for it.
struct Half {
  std::uint16_t bits;

  /// Rounds to nearest, ties to even.
  static Half from(double value);
  [[nodiscard]] float value() const;
};

}  // namespace lockstep

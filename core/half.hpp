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

/// The upper half of an f32.
struct BFloat16 {
  std::uint16_t bits;

  /// Rounds to nearest, ties to even.
  static BFloat16 from(double value);
  [[nodiscard]] float value() const;
};

}  // namespace lockstep

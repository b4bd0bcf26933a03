#include "core/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep {

Half Half::from(double value) {
  const unsigned sign = std::signbit(value) ? 0x8000U : 0U;
  const double size = std::fabs(value);
  unsigned magnitude = 0;
  if (std::isnan(value)) {
    magnitude = 0x7e00;
  } else if (size >= 65520.0) {
    magnitude = 0x7c00;
  } else if (size < 0x1p-14) {
    magnitude = static_cast<unsigned>(std::nearbyint(size * 0x1p24));
  } else {
    // Adding just under half a unit, plus the lowest kept bit, rounds ties to even.
    constexpr int dropped = 52 - 10;
    auto wide = std::bit_cast<std::uint64_t>(size);
    wide += (1ULL << (dropped - 1)) - 1 + ((wide >> dropped) & 1U);
    magnitude = static_cast<unsigned>((wide >> dropped) - ((1023ULL - 15) << 10));
  }
  return {static_cast<std::uint16_t>(sign | magnitude)};
}

float Half::value() const {
  const std::uint32_t exponent = (bits >> 10U) & 0x1fU;
  const std::uint32_t fraction = bits & 0x3ffU;
  const std::uint32_t wide_exponent = exponent == 0x1f ? 0xffU : exponent + (127 - 15);
  const float size = exponent == 0 ? static_cast<float>(fraction) * 0x1p-24F
                                   : std::bit_cast<float>(wide_exponent << 23U | fraction << 13U);
  return (bits & 0x8000U) != 0 ? -size : size;
}

BFloat16 BFloat16::from(double value) {
  // Rounded as a double, since going through a float would round twice.
  constexpr int precision = 8;
  if (std::isfinite(value) && value != 0) {
    const int last_place = std::max(std::ilogb(value), -126) - (precision - 1);
    value = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
    if (std::fabs(value) >= 0x1p128) value = std::copysign(HUGE_VAL, value);
  }
  return {
      static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16U)};
}

float BFloat16::value() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

}  // namespace lockstep

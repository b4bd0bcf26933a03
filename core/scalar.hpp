#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "core/element_type.hpp"

namespace lockstep {

static_assert(std::endian::native == std::endian::little, "values sit in the low bytes of `bits`");

/// One value of a type chosen at run time.
struct Scalar {
  ElementType type = ElementType::u64;
  u64 bits = 0;

  /// The number `value` as a `type`, or a UsageError if it does not fit.
  template <class T>
  requires std::is_arithmetic_v<T> || is_16_bit_float_v<T>
  static Scalar of(ElementType type, T value) {
    if (!is_own_type<T>(type)) return of_number(type, convert<long double>(value));
    Scalar scalar{type, 0};
    std::memcpy(&scalar.bits, &value, std::min(sizeof value, sizeof scalar.bits));
    return scalar;
  }
  /// The value of `type` that has these bits, or a UsageError if there are too many.
  static Scalar from_bits(ElementType type, u64 bits);

  template <class T>
  [[nodiscard]] T as() const {
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  /// Exact for every element type.
  [[nodiscard]] long double number() const;
  /// The shortest text that parses back to the same value.
  [[nodiscard]] std::string text() const;

  bool operator==(const Scalar&) const = default;

 private:
  static Scalar of_number(ElementType type, long double value);

  /// Such a value is copied, which keeps a NaN's payload.
  template <class T>
  static bool is_own_type(ElementType type) {
    return visit_type(type, []<class Own>(Own) { return std::is_same_v<Own, T>; });
  }
};

/// Empty if `value` does not fit: out of range, or a fraction for an integer type.
std::optional<Scalar> fit_scalar(ElementType type, long double value);
/// Reads a decimal number, "nan" or "inf", whatever the locale. Empty if `text` is none of them.
std::optional<long double> parse_number(std::string_view text);
/// Throws a UsageError if `text` is not a number or does not fit.
Scalar parse_scalar(ElementType type, std::string_view text);

}  // namespace lockstep

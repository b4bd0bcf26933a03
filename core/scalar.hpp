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

  /// The number `value` as a `type`, or a UsageError if it does not fit. An unsigned integer that
  /// is at least as wide as the type gives its bits instead, and so does anything that is no
  /// number.
  template <class T>
  static Scalar of(ElementType type, T value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Half>) {
      if (!gives_bits(type, value)) return of_number(type, convert<long double>(value));
    }
    Scalar scalar{type, 0};
    std::memcpy(&scalar.bits, &value, std::min(sizeof value, sizeof scalar.bits));
    return scalar;
  }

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

  template <class T>
  static bool gives_bits(ElementType type, T value) {
    const u64 bytes = size_of(type);
    if constexpr (std::is_unsigned_v<T>) {
      return sizeof value == bytes || (sizeof value > bytes && u64{value} >> (8 * bytes) == 0);
    } else {
      return sizeof value == bytes && (is_float_v<T> ? is_float(type) : is_signed_integer(type));
    }
  }
};

/// Empty if `value` does not fit: out of range, or a fraction for an integer type.
std::optional<Scalar> fit_scalar(ElementType type, long double value);
/// Reads a decimal number, "nan" or "inf", whatever the locale. Empty if `text` is none of them.
std::optional<long double> parse_number(std::string_view text);
/// Throws a UsageError if `text` is not a number or does not fit.
Scalar parse_scalar(ElementType type, std::string_view text);

}  // namespace lockstep

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/errors.hpp"
#include "core/half.hpp"

namespace lockstep {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

/// `bf16` is for contracts. No primitive takes it.
enum class ElementType : u8 { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, bf16 };

std::string name_of(ElementType type);
ElementType parse_element_type(std::string_view name);
u64 size_of(ElementType type);
bool is_float(ElementType type);
bool is_signed_integer(ElementType type);
/// The unsigned integer type of `bytes` bytes.
ElementType unsigned_type(u64 bytes);

/// The limits of a floating-point format.
struct FloatFormat {
  int precision;  ///< significand bits, the hidden one included
  double largest;
  double smallest_normal;
  double smallest_denormal;
};
FloatFormat float_format(ElementType type);

template <class T>
inline constexpr bool is_16_bit_float_v = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;
template <class T>
inline constexpr bool is_float_v = std::is_floating_point_v<T> || is_16_bit_float_v<T>;

/// The value as a built-in arithmetic type.
template <class T>
auto arithmetic(T value) {
  if constexpr (is_16_bit_float_v<T>) {
    return value.value();
  } else {
    return value;
  }
}

/// `static_cast` that knows the 16-bit floats.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_16_bit_float_v<To>) {
    return To::from(static_cast<double>(arithmetic(value)));
  } else {
    return static_cast<To>(arithmetic(value));
  }
}

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <class Visitor>
decltype(auto) visit_type(ElementType type, Visitor&& visitor) {
  // clang-format off
  switch (type) {
    case ElementType::i8: return visitor(std::int8_t{});
    case ElementType::u8: return visitor(std::uint8_t{});
    case ElementType::i16: return visitor(std::int16_t{});
    case ElementType::u16: return visitor(std::uint16_t{});
    case ElementType::i32: return visitor(std::int32_t{});
    case ElementType::u32: return visitor(std::uint32_t{});
    case ElementType::i64: return visitor(std::int64_t{});
    case ElementType::u64: return visitor(std::uint64_t{});
    case ElementType::f16: return visitor(Half{});
    case ElementType::f32: return visitor(float{});
    case ElementType::f64: return visitor(double{});
    case ElementType::bf16: return visitor(BFloat16{});
  }
  // clang-format on
  throw Error("corrupt element type");
}

}  // namespace lockstep

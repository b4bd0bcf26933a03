#include "core/element_type.hpp"

#include <array>
#include <limits>

#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::array<std::string_view, 12> names = {"i8",  "u8",  "i16", "u16", "i32", "u32",
                                                    "i64", "u64", "f16", "f32", "f64", "bf16"};

template <class T>
FloatFormat format_of() {
  using Limits = std::numeric_limits<T>;
  return {Limits::digits, Limits::max(), Limits::min(), Limits::denorm_min()};
}

}  // namespace

std::string name_of(ElementType type) { return std::string(names.at(static_cast<size_t>(type))); }

ElementType parse_element_type(std::string_view name) {
  return static_cast<ElementType>(index_of_name("type", name, names));
}

u64 size_of(ElementType type) {
  return visit_type(type, [](auto zero) { return u64{sizeof zero}; });
}

bool is_float(ElementType type) {
  return visit_type(type, []<class T>(T) { return is_float_v<T>; });
}

bool is_signed_integer(ElementType type) {
  return visit_type(type, []<class T>(T) { return std::is_integral_v<T> && std::is_signed_v<T>; });
}

ElementType unsigned_type(u64 bytes) { return parse_element_type("u" + std::to_string(bytes * 8)); }

FloatFormat float_format(ElementType type) {
  if (type == ElementType::f16) return {11, 65504.0, 0x1p-14, 0x1p-24};
  if (type == ElementType::bf16) return {8, 0x1.fep127, 0x1p-126, 0x1p-133};
  if (type == ElementType::f32) return format_of<float>();
  if (type == ElementType::f64) return format_of<double>();
  throw Error(name_of(type) + " is not a floating-point type");
}

}  // namespace lockstep

#include "core/scalar.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace lockstep {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "must hold any 64-bit integer");

template <class T>
std::optional<T> parse_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

template <class T>
u64 bits_of_value(T value) {
  u64 bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

}  // namespace

Scalar Scalar::of_number(ElementType type, long double value) {
  const auto scalar = fit_scalar(type, value);
  if (!scalar) throw UsageError(fmt::format("{} does not fit {}", value, name_of(type)));
  return *scalar;
}

Scalar Scalar::from_bits(ElementType type, u64 bits) {
  if (size_of(type) < sizeof bits && bits >> (8 * size_of(type)) != 0)
    throw UsageError(fmt::format("{:#x} has more bits than {}", bits, name_of(type)));
  return {type, bits};
}

long double Scalar::number() const {
  return visit_type(type, [&]<class T>(T) { return convert<long double>(as<T>()); });
}

std::string Scalar::text() const {
  return visit_type(type, [&]<class T>(T) { return fmt::format("{}", +arithmetic(as<T>())); });
}

std::optional<Scalar> fit_scalar(ElementType type, long double value) {
  return visit_type(type, [&]<class T>(T) -> std::optional<Scalar> {
    if constexpr (is_float_v<T>) {
      if (std::isfinite(value) && std::isinf(arithmetic(convert<T>(value)))) return std::nullopt;
    } else {
      using Limits = std::numeric_limits<T>;
      if (value != std::trunc(value) || value < Limits::min() || value > Limits::max()) {
        return std::nullopt;
      }
    }
    return Scalar::of(type, convert<T>(value));
  });
}

std::optional<long double> parse_number(std::string_view text) {
  return parse_whole_text<long double>(text);
}

Scalar parse_scalar(ElementType type, std::string_view text) {
  // Straight to the type where possible: going through long double is slow, and rounds twice.
  const auto direct = visit_type(type, [&]<class T>(T) -> std::optional<Scalar> {
    if constexpr (std::is_arithmetic_v<T>) {
      if (const auto value = parse_whole_text<T>(text)) return Scalar{type, bits_of_value(*value)};
    }
    return std::nullopt;
  });
  if (direct) return *direct;
  const auto number = parse_number(text);
  if (!number) throw UsageError(fmt::format("'{}' is not a number", text));
  const auto scalar = fit_scalar(type, *number);
  if (!scalar) throw UsageError(fmt::format("{} does not fit {}", text, name_of(type)));
  return *scalar;
}

}  // namespace lockstep

#include "core/operators.hpp"

#include <array>
#include <limits>

#include "support/text.hpp"

namespace lockstep {
namespace {

using Type = ElementType;

constexpr std::array<std::string_view, 5> op_names = {"add", "min", "max", "xor", "affine"};
constexpr std::array<std::string_view, 4> transform_names = {"identity", "negate", "square", "abs"};
constexpr std::array<std::string_view, 2> mode_names = {"inclusive", "exclusive"};

bool picks_an_operand(Op op) { return op == Op::min || op == Op::max; }

}  // namespace

std::string name_of(Op op) { return std::string(op_names.at(static_cast<size_t>(op))); }

Op parse_op(std::string_view name) { return static_cast<Op>(index_of_name("op", name, op_names)); }

Transform parse_transform(std::string_view name) {
  return static_cast<Transform>(index_of_name("transform", name, transform_names));
}

ScanMode parse_scan_mode(std::string_view name) {
  return static_cast<ScanMode>(index_of_name("mode", name, mode_names));
}

std::string operator_conflict(Op op, Transform transform, ElementType type) {
  if (op == Op::bit_xor && is_float(type)) return "op=xor is for integer types";
  if (op == Op::affine && type != Type::u64) return "op=affine is for type=u64";
  if (op == Op::affine && transform != Transform::identity) return "op=affine takes no transform";
  return "";
}

Scalar identity_of(Op op, ElementType type) {
  if (op == Op::affine) return {type, u64{1} << 32U};
  if (!picks_an_operand(op)) return {type, 0};
  return visit_type(type, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    if constexpr (is_float_v<T>) {
      return Scalar::of(type, convert<T>(std::numeric_limits<double>::quiet_NaN()));
    } else {
      return Scalar::of(type, op == Op::min ? Limits::max() : Limits::min());
    }
  });
}

Scalar empty_result_of(Op op, ElementType type) {
  if (!is_float(type) || !picks_an_operand(op)) return identity_of(op, type);
  constexpr long double infinity = std::numeric_limits<long double>::infinity();
  return fit_scalar(type, op == Op::min ? infinity : -infinity).value();
}

ElementType reduce_result_type(Op op, ElementType type) {
  return type == Type::f16 && op == Op::add ? Type::f32 : type;
}

bool is_scan_pair(ElementType type, ElementType acc) {
  if (type == acc) return size_of(type) >= 4;
  return (type == Type::u8 && acc == Type::u32) || (type == Type::i32 && acc == Type::i64) ||
         (type == Type::f16 && acc == Type::f32) || (type == Type::f32 && acc == Type::f64);
}

}  // namespace lockstep

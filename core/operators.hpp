#pragma once

#include <string>
#include <string_view>

#include "core/scalar.hpp"

namespace lockstep {

/// `affine` is on u64: the halves (a, b) stand for x -> a * x + b mod 2^32, and p + q applies p
/// first. Float `min` and `max` ignore NaN unless both operands are NaN.
enum class Op : u8 { add, min, max, bit_xor, affine };
enum class Transform : u8 { identity, negate, square, abs };
enum class ScanMode : u8 { inclusive, exclusive };

std::string name_of(Op op);
Op parse_op(std::string_view name);
Transform parse_transform(std::string_view name);
ScanMode parse_scan_mode(std::string_view name);

/// Why `op` and `transform` cannot work on `type`, or an empty string.
std::string operator_conflict(Op op, Transform transform, ElementType type);

/// The value that changes nothing under `op`. NaN for float `min` and `max`.
Scalar identity_of(Op op, ElementType type);
/// The result over no items: the identity, except that float `min` and `max` give infinities.
Scalar empty_result_of(Op op, ElementType type);

/// The type of a whole-array reduction's result: f32 for f16 sums, otherwise `type`.
ElementType reduce_result_type(Op op, ElementType type);
/// Whether a scan may read `type` and accumulate in `acc`.
bool is_scan_pair(ElementType type, ElementType acc);

}  // namespace lockstep

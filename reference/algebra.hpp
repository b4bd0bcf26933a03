#pragma once

#include <cmath>
#include <type_traits>

#include "core/operators.hpp"

namespace lockstep::reference {

/// a ⊕ b. Integers wrap.
template <class T>
T combine(Op op, T a, T b) {
  if constexpr (is_float_v<T>) {
    const auto x = arithmetic(a);
    const auto y = arithmetic(b);
    if (op == Op::add) return convert<T>(x + y);
    if (std::isnan(x)) return b;
    return (op == Op::min ? y < x : y > x) ? b : a;
  } else {
    const auto p = convert<u64>(a);
    const auto q = convert<u64>(b);
    if (op == Op::add) return static_cast<T>(p + q);
    if (op == Op::min) return b < a ? b : a;
    if (op == Op::max) return b > a ? b : a;
    if (op == Op::bit_xor) return static_cast<T>(p ^ q);
    const u64 slope = static_cast<u32>((q >> 32U) * (p >> 32U));
    const u64 shift = static_cast<u32>((q >> 32U) * p + q);
    return static_cast<T>(slope << 32U | shift);
  }
}

/// f(x). Integers wrap, so the most negative one is its own negation and absolute value.
template <class T>
T apply(Transform transform, T x) {
  if (transform == Transform::identity) return x;
  if constexpr (is_float_v<T>) {
    const auto value = arithmetic(x);
    if (transform == Transform::square) return convert<T>(value * value);
    return convert<T>(transform == Transform::negate ? -value : std::fabs(value));
  } else {
    const auto bits = convert<u64>(x);
    if (transform == Transform::square) return static_cast<T>(bits * bits);
    const bool flips = transform == Transform::negate || (std::is_signed_v<T> && x < T{1});
    return flips ? static_cast<T>(0 - bits) : x;
  }
}

/// A sum carried in two doubles, by Neumaier's compensated summation, so that it is wider than
/// every element type.
class WideSum {
 public:
  void add(double term) {
    const double sum = high_ + term;
    if (std::isfinite(sum)) {
      low_ += std::fabs(high_) >= std::fabs(term) ? (high_ - sum) + term : (term - sum) + high_;
    }
    high_ = sum;
  }

  void add(const WideSum& other) {
    add(other.high_);
    add(other.low_);
  }

  [[nodiscard]] double value() const { return high_ + low_; }
  [[nodiscard]] double distance_to(double other) const { return std::fabs(other - high_ - low_); }

 private:
  double high_ = 0;
  double low_ = 0;
};

/// Folds values from left to right. Float sums are carried wide and rounded only when read.
template <class T>
class Fold {
 public:
  Fold(Op op, T start) : op_(op), value_(start) {
    if (is_wide()) sum_.add(convert<double>(start));
  }

  void add(T item) {
    if (is_wide()) {
      sum_.add(convert<double>(item));
    } else {
      value_ = combine(op_, value_, item);
    }
  }

  [[nodiscard]] T value() const { return is_wide() ? convert<T>(sum_.value()) : value_; }

 private:
  [[nodiscard]] bool is_wide() const { return is_float_v<T> && op_ == Op::add; }

  Op op_;
  T value_;
  WideSum sum_;
};

/// Calls `visitor` with zeros of an input type and of its accumulator: the same type, or one of
/// the four widenings.
template <class Visitor>
decltype(auto) visit_types(ElementType type, ElementType acc, Visitor&& visitor) {
  if (type == acc) return visit_type(type, [&](auto zero) { return visitor(zero, zero); });
  if (!is_scan_pair(type, acc)) {
    throw UsageError(name_of(type) + " cannot accumulate in " + name_of(acc));
  }
  if (type == ElementType::u8) return visitor(u8{}, u32{});
  if (type == ElementType::i32) return visitor(std::int32_t{}, i64{});
  if (type == ElementType::f16) return visitor(Half{}, float{});
  return visitor(float{}, double{});
}

}  // namespace lockstep::reference

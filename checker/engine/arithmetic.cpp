#include "checker/engine/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/half.hpp"

namespace lockstep::checker {
namespace {

double as_float(u64 bits, u64 bytes) {
  if (bytes == 8) return std::bit_cast<double>(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<u32>(bits))
                    : Half{static_cast<u16>(bits)}.value();
}

u64 float_bits(double value, u64 bytes) {
  if (bytes == 8) return std::bit_cast<u64>(value);
  return bytes == 4 ? std::bit_cast<u32>(static_cast<float>(value)) : Half::from(value).bits;
}

u64 low_bits(u64 bits, u64 count) { return count >= 64 ? bits : bits & ((u64{1} << count) - 1); }

i64 as_signed(u64 bits, u64 count) {
  return static_cast<i64>(bits << (64 - count)) >> (64 - count);
}

u64 fraction_bits(u64 bytes) { return bytes == 8 ? 52 : bytes == 4 ? 23 : 10; }

/// The bit of a class mask that the number has: the NaNs, and then from -infinity to infinity.
unsigned class_of(u64 bits, u64 bytes) {
  const double value = as_float(bits, bytes);
  if (std::isnan(value)) return bits >> (fraction_bits(bytes) - 1) & 1U;
  const bool is_denormal = low_bits(bits, 8 * bytes - 1) >> fraction_bits(bytes) == 0;
  const unsigned size = value == 0 ? 0 : is_denormal ? 1 : std::isinf(value) ? 3 : 2;
  return std::signbit(value) ? 5 - size : 6 + size;
}

/// V_TRIG_PREOP_F64: 53 bits of 2/pi, from where they matter for this angle.
double segment_of_two_over_pi(u64 angle, u64 segment, const u8* bits) {
  constexpr int known_bits = 1200;
  const auto exponent = static_cast<int>(angle >> 52U & 0x7ffU);
  const int shift = static_cast<int>(segment & 31U) * 53 + std::max(0, exponent - 1077);
  double digits = 0;
  for (int at = shift; at < shift + 53; ++at)
    digits = 2 * digits + (at < known_bits ? bits[at] : 0);
  return std::ldexp(digits, -53 - shift + (exponent >= 1968 ? 128 : 0));
}

u64 half_towards_zero(u64 bits) {
  const double value = as_float(bits, 4);
  const u64 nearest = float_bits(value, 2);
  return std::abs(as_float(nearest, 2)) > std::abs(value) ? nearest - 1 : nearest;
}

u64 permuted_byte(u64 both, u64 choice) {
  if (choice < 8) return both >> 8 * choice & 0xffU;
  if (choice < 12) return (both >> (16 * (choice - 8) + 15) & 1U) * 0xff;
  return choice == 12 ? 0 : 0xff;
}

u64 compute_on_bytes(Arithmetic operation, u64 a, u64 b, u64 c) {
  const bool adds = operation != Arithmetic::permute_bytes && operation != Arithmetic::byte_average;
  u64 result = adds ? c : 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const u64 x = a >> shift & 0xffU;
    const u64 y = b >> shift & 0xffU;
    const u64 z = c >> shift & 0xffU;
    switch (operation) {
      case Arithmetic::permute_bytes:
        result |= permuted_byte(a << 32U | b, z) << shift;
        break;
      case Arithmetic::byte_average:
        result |= (x + y + (z & 1U)) / 2 << shift;
        break;
      case Arithmetic::byte_differences:
        result += std::max(x, y) - std::min(x, y);
        break;
      case Arithmetic::signed_dot4:
        result += static_cast<u64>(as_signed(x, 8) * as_signed(y, 8));
        break;
      default:
        result += x * y;
    }
  }
  return result;
}

u64 compute_on_integers(Arithmetic operation, u64 bytes, u64 a, u64 b, u64 c) {
  const u64 width = 8 * bytes;
  const u64 length = c % width;
  switch (operation) {
    case Arithmetic::unsigned_field:
      return low_bits(a >> b % width, length);
    case Arithmetic::signed_field:
      if (length == 0) return 0;
      return static_cast<u64>(
          as_signed(static_cast<u64>(as_signed(a, width) >> b % width), length));
    case Arithmetic::align_bytes:
      return (a << 32U | b) >> 8 * (c & 3U);
    case Arithmetic::signed_product24:
      return static_cast<u64>(as_signed(a, 24) * as_signed(b, 24));
    case Arithmetic::unsigned_product24:
      return low_bits(a, 24) * low_bits(b, 24);
    default:
      return compute_on_bytes(operation, a, b, c);
  }
}

}  // namespace

u64 atomic_result(Atomic operation, u64 bytes, u64 old, u64 operand, u64 expected) {
  const auto is_less = [&] { return as_signed(operand, 8 * bytes) < as_signed(old, 8 * bytes); };
  const auto on_floats = [&](const auto& combine) {
    return float_bits(combine(as_float(old, bytes), as_float(operand, bytes)), bytes);
  };
  switch (operation) {
    case Atomic::load:
      return old;
    case Atomic::store:
    case Atomic::exchange:
      return operand;
    case Atomic::compare_exchange:
      return old == expected ? operand : old;
    case Atomic::add:
      return low_bits(old + operand, 8 * bytes);
    case Atomic::subtract:
      return low_bits(old - operand, 8 * bytes);
    case Atomic::bit_and:
      return old & operand;
    case Atomic::bit_nand:
      return low_bits(~(old & operand), 8 * bytes);
    case Atomic::bit_or:
      return old | operand;
    case Atomic::bit_xor:
      return old ^ operand;
    case Atomic::signed_min:
      return is_less() ? operand : old;
    case Atomic::signed_max:
      return is_less() ? old : operand;
    case Atomic::unsigned_min:
      return std::min(old, operand);
    case Atomic::unsigned_max:
      return std::max(old, operand);
    case Atomic::float_add:
      return on_floats(std::plus<>());
    case Atomic::float_subtract:
      return on_floats(std::minus<>());
    case Atomic::float_min:
      return on_floats([](double a, double b) { return std::fmin(a, b); });
    case Atomic::float_max:
      return on_floats([](double a, double b) { return std::fmax(a, b); });
    case Atomic::wrapping_increment:
      return old >= operand ? 0 : old + 1;
    case Atomic::wrapping_decrement:
      break;
  }
  return old == 0 || old > operand ? operand : old - 1;
}

bool only_reads(Atomic operation, u64 old, u64 operand, u64 expected) {
  if (operation == Atomic::compare_exchange) return old != expected || old == operand;
  const bool ignores_zero = operation == Atomic::add || operation == Atomic::subtract ||
                            operation == Atomic::bit_or || operation == Atomic::bit_xor ||
                            operation == Atomic::unsigned_max || operation == Atomic::float_add;
  return operation == Atomic::load || (ignores_zero && operand == 0);
}

u64 compute(u64 operation, u64 bytes, u64 a, u64 b, u64 c) {
  const auto chosen = static_cast<Arithmetic>(operation);
  if (chosen >= Arithmetic::signed_field) return compute_on_integers(chosen, bytes, a, b, c);
  const double x = as_float(a, bytes);
  const auto bits = [&](double value) { return float_bits(value, bytes); };
  const auto angle = [&] { return 2 * std::numbers::pi * (x - std::round(x)); };
  int exponent = 0;
  switch (chosen) {
    case Arithmetic::reciprocal:
      return bits(1 / x);
    case Arithmetic::reciprocal_root:
      return bits(1 / std::sqrt(x));
    case Arithmetic::root:
      return bits(std::sqrt(x));
    case Arithmetic::exp2:
      return bits(std::exp2(x));
    case Arithmetic::log2:
      return bits(std::log2(x));
    case Arithmetic::sine_of_turns:
      return bits(std::sin(angle()));
    case Arithmetic::cosine_of_turns:
      return bits(std::cos(angle()));
    case Arithmetic::fraction:
      return bits(x - std::floor(x)) - (bits(x - std::floor(x)) == bits(1) ? 1 : 0);
    case Arithmetic::mantissa:
      return bits(std::frexp(x, &exponent));
    case Arithmetic::exponent:
      std::frexp(std::isfinite(x) ? x : 0, &exponent);
      return static_cast<u64>(exponent);
    case Arithmetic::scale:
      return bits(std::ldexp(x, static_cast<int>(b)));
    case Arithmetic::is_of_class:
      return b >> class_of(a, bytes) & 1U;
    case Arithmetic::median: {
      const double y = as_float(b, bytes);
      const double z = as_float(c, bytes);
      if (std::isnan(x) || std::isnan(y) || std::isnan(z))
        return bits(std::fmin(std::fmin(x, y), z));
      return bits(std::clamp(z, std::min(x, y), std::max(x, y)));
    }
    case Arithmetic::two_over_pi:
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the module's own table.
      return bits(segment_of_two_over_pi(a, b, reinterpret_cast<const u8*>(c)));
    default:
      return half_towards_zero(a) | half_towards_zero(b) << 16U;
  }
}

}  // namespace lockstep::checker

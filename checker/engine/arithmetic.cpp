// The common arithmetic. Each operation is a function of one lane's values, and the compiler turns
// the loop around it into vector instructions. The loop also runs on idle lanes, which may hold
// anything, so no operation here may trap or be undefined.

#include <cmath>
#include <cstring>
#include <limits>

#include "checker/engine/handlers.hpp"
#include "checker/engine/vectorised.hpp"
#include "support/files.hpp"

namespace lockstep::checker {
namespace {

template <class Lane>
using BitsOf = std::conditional_t<sizeof(Lane) == 8, u64, u32>;

/// Sets the step's result in each active lane to `value_of(first + index)`.
template <class Result, class Operand = Result, class Level, class ValueOf>
const Step* set_each(Level level, Wave& wave, const Step& step, const ValueOf& value_of) {
  const u64 kept = wave.idle & step.kept_lanes;
  if constexpr (std::is_same_v<Result, bool>) {
    u64& result = *wave.frame->register_at<u64>(step.result);
    result =
        (result & kept) | (lanes_where<BitsOf<Operand>>(level, wave.existing, value_of) & ~kept);
  } else {
    using Bits = BitsOf<Result>;
    Bits* const result = wave.frame->register_at<Bits>(step.result);
    const bool has_upper_half = wave.existing >> half_wave != 0;
    const auto set_half = [&](size_t first) {
      HalfWave<Bits> values;
      for (size_t lane = 0; lane < half_wave; ++lane)
        values[lane] = std::bit_cast<Bits>(static_cast<Result>(value_of(first, lane)));
      level.store(result + first, values, static_cast<u32>(kept >> first));
    };
    set_half(0);
    if (has_upper_half) set_half(half_wave);
  }
  return step.next();
}

/// In place of a level of vector instructions, where only one lane is active.
struct OneLane : AnyProcessor {};

template <class Result, class Operand = Result, class ValueOf>
const Step* set_each(OneLane /*level*/, Wave& wave, const Step& step, const ValueOf& value_of) {
  const u32 lane = first_lane(wave.active);
  const auto value = static_cast<Result>(value_of(lane - lane % half_wave, lane % half_wave));
  if constexpr (std::is_same_v<Result, bool>) {
    u64& result = *wave.frame->register_at<u64>(step.result);
    result = (result & ~wave.active) | u64{value} << lane;
  } else {
    using Bits = BitsOf<Result>;
    wave.frame->register_at<Bits>(step.result)[lane] = std::bit_cast<Bits>(value);
  }
  return step.next();
}

template <class Body>
Handlers as_handler(Body body) {
  return {vectorised<const Step*, Wave&, const Step&>(body),
          [](Wave& wave, const Step& step) { return Body{}(OneLane{}, wave, step); }};
}

/// The handler for a function of one to three operands, of the types `In`.
template <class Result, class... In, class Function>
Handlers lanewise(Function /*function*/) {
  return as_handler([](auto level, Wave& wave, const Step& step) {
    const std::array slots = {step.a, step.b, step.c};
    const auto in = [&]<size_t... Position>(std::index_sequence<Position...>) {
      return std::tuple<const In*...>(wave.frame->at<In>(slots[Position])...);
    }
    (std::index_sequence_for<In...>());
    return set_each<Result, std::tuple_element_t<0, std::tuple<In...>>>(
        level, wave, step, [&](size_t first, size_t lane) {
          return std::apply(
              [&](const In*... values) { return Function{}((values + first)[lane]...); }, in);
        });
  });
}

template <class T>
Handlers comparison(Comparison how) {
  switch (how) {
    case Comparison::equal:
      return lanewise<bool, T, T>(std::equal_to<T>());
    case Comparison::not_equal:
      return lanewise<bool, T, T>(std::not_equal_to<T>());
    case Comparison::less:
      return lanewise<bool, T, T>(std::less<T>());
    default:
      return lanewise<bool, T, T>(std::less_equal<T>());
  }
}

/// What is the same with a sign and without.
template <class T>
Handlers on_bits(Op op) {
  switch (op) {
    case Op::move:
      return lanewise<T, T>([](T a) { return a; });
    case Op::select:
      return as_handler([](auto level, Wave& wave, const Step& step) {
        const u64 flags = wave.frame->flags(step.a);
        const T* then = wave.frame->at<T>(step.b);
        const T* otherwise = wave.frame->at<T>(step.c);
        return set_each<T>(level, wave, step, [&](size_t first, size_t lane) {
          const T a = (then + first)[lane];
          const T b = (otherwise + first)[lane];
          return (static_cast<u32>(flags >> first) & bit_of_lane[lane]) != 0 ? a : b;
        });
      });
    case Op::add:
      return lanewise<T, T, T>(std::plus<T>());
    case Op::subtract:
      return lanewise<T, T, T>(std::minus<T>());
    case Op::multiply:
      return lanewise<T, T, T>(std::multiplies<T>());
    case Op::bit_and:
      return lanewise<T, T, T>(std::bit_and<T>());
    case Op::bit_or:
      return lanewise<T, T, T>(std::bit_or<T>());
    case Op::bit_xor:
      return lanewise<T, T, T>(std::bit_xor<T>());
    case Op::shift_left:
      return lanewise<T, T, u32>(
          [](T a, T by) { return by < 8 * sizeof a ? a << by % (8 * sizeof a) : 0; });
    case Op::count_ones:
      return lanewise<u32, T>([](T a) { return std::popcount(a); });
    case Op::leading_zeros:
      return lanewise<u32, T>([](T a) { return std::countl_zero(a); });
    default:
      return {};
  }
}

/// The amount is one constant for all the lanes.
template <class T, bool GoesLeft>
Handlers constant_shift() {
  return as_handler([](auto level, Wave& wave, const Step& step) {
    const T* values = wave.frame->at<T>(step.a);
    const auto by = static_cast<unsigned>(step.immediate);
    return set_each<T>(level, wave, step, [&](size_t first, size_t lane) {
      return GoesLeft ? (values + first)[lane] << by : (values + first)[lane] >> by;
    });
  });
}

/// A double holds the quotient of two words closely enough, and divides on all lanes at once.
template <class T>
u32 quotient_of_words(T a, T b) {
  const double quotient = static_cast<double>(a) / static_cast<double>(b == 0 ? 1 : b);
  if constexpr (std::is_signed_v<T>) {
    return b == -1 ? 0 - static_cast<u32>(a)
                   : static_cast<u32>(static_cast<T>(std::min(quotient, 0x1p31 - 1)));
  } else {
    return static_cast<u32>(quotient);
  }
}

/// Most pairs hold numbers that would fit a word.
Handlers division_of_pairs() {
  return as_handler([](auto level, Wave& wave, const Step& step) {
    const u64* a = wave.frame->at<u64>(step.a);
    const u64* b = wave.frame->at<u64>(step.b);
    const auto is_large = [&](size_t first, size_t lane) {
      return ((a + first)[lane] | (b + first)[lane]) >> 32U != 0;
    };
    if ((lanes_where<u64>(level, wave.existing, is_large) & wave.active) != 0)
      return run_rare_arithmetic(wave, step);
    const u32 wants_quotient = step.op == Op::divide ? ~0U : 0;
    return set_each<u64>(level, wave, step, [&](size_t first, size_t lane) {
      const auto dividend = static_cast<u32>((a + first)[lane]);
      const auto divisor = static_cast<u32>((b + first)[lane]);
      const u32 quotient = quotient_of_words(dividend, divisor);
      return (quotient & wants_quotient) | ((dividend - quotient * divisor) & ~wants_quotient);
    });
  });
}

template <class T>
Handlers on_integers(const Step& step) {
  using Bits = BitsOf<T>;
  constexpr Bits width = 8 * sizeof(T);
  if (step.op == Op::shift_left && step.immediate != 0) return constant_shift<Bits, true>();
  if (step.op == Op::shift_right && step.immediate != 0) return constant_shift<T, false>();
  switch (step.op) {
    case Op::compare:
      if (step.mode <= static_cast<u8>(Comparison::not_equal))
        return comparison<Bits>(static_cast<Comparison>(step.mode));
      return comparison<T>(static_cast<Comparison>(step.mode));
    case Op::minimum:
      return lanewise<T, T, T>([](T a, T b) { return a < b ? a : b; });
    case Op::maximum:
      return lanewise<T, T, T>([](T a, T b) { return a < b ? b : a; });
    case Op::shift_right:
      return lanewise<T, T, u32>([](T a, Bits by) {
        const T shifted = a >> (by < width ? by : width - 1);
        return std::is_signed_v<T> || by < width ? shifted : 0;
      });
    default:
      break;
  }
  if constexpr (width == 32) {
    using Wide = std::conditional_t<std::is_signed_v<T>, i64, u64>;
    if (step.op == Op::multiply_high)
      return lanewise<T, T, T>([](T a, T b) { return static_cast<Wide>(a) * b >> 32; });
    if (step.op == Op::divide)
      return lanewise<u32, T, T>([](T a, T b) { return quotient_of_words(a, b); });
    if (step.op == Op::remainder) {
      return lanewise<u32, T, T>([](T a, T b) {
        return static_cast<u32>(a) - quotient_of_words(a, b) * static_cast<u32>(b);
      });
    }
  }
  return step.op == Op::divide || step.op == Op::remainder ? division_of_pairs()
                                                           : on_bits<Bits>(step.op);
}

template <class T>
Handlers rounding_to_whole(Rounding how) {
  switch (how) {
    case Rounding::nearest:
      return lanewise<T, T>([](T a) { return std::nearbyint(a); });
    case Rounding::towards_zero:
      return lanewise<T, T>([](T a) { return std::trunc(a); });
    case Rounding::down:
      return lanewise<T, T>([](T a) { return std::floor(a); });
    case Rounding::up:
      return lanewise<T, T>([](T a) { return std::ceil(a); });
    default:
      return lanewise<T, T>([](T a) { return std::round(a); });
  }
}

/// Of two zeros, the negative one is the lesser.
template <bool WantsLesser, class T>
T extreme_of(T a, T b) {
  const auto x = std::bit_cast<BitsOf<T>>(a);
  const auto y = std::bit_cast<BitsOf<T>>(b);
  const bool takes_second = (WantsLesser ? b < a : a < b) | std::isnan(a);
  return std::bit_cast<T>(a == b ? (WantsLesser ? x | y : x & y) : takes_second ? y : x);
}

template <class T>
Handlers on_floats(const Step& step) {
  if (step.op == Op::compare) return comparison<T>(static_cast<Comparison>(step.mode));
  if (step.op == Op::round) return rounding_to_whole<T>(static_cast<Rounding>(step.mode));
  if (step.mode != static_cast<u8>(Rounding::nearest)) return {};
  switch (step.op) {
    case Op::add:
      return lanewise<T, T, T>(std::plus<T>());
    case Op::subtract:
      return lanewise<T, T, T>(std::minus<T>());
    case Op::multiply:
      return lanewise<T, T, T>(std::multiplies<T>());
    case Op::divide:
      return lanewise<T, T, T>(std::divides<T>());
    case Op::multiply_add:
      return lanewise<T, T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
    case Op::square_root:
      return lanewise<T, T>([](T a) { return std::sqrt(a); });
    case Op::minimum:
      return lanewise<T, T, T>([](T a, T b) { return extreme_of<true>(a, b); });
    case Op::maximum:
      return lanewise<T, T, T>([](T a, T b) { return extreme_of<false>(a, b); });
    default:
      return {};
  }
}

/// Calls `choose` with a value of the C++ type for `type`. Null for a flag or a half.
template <class Choose>
Handlers for_type(Type type, const Choose& choose) {
  switch (type) {
    case Type::u32:
      return choose(u32{});
    case Type::s32:
      return choose(i32{});
    case Type::u64:
      return choose(u64{});
    case Type::s64:
      return choose(i64{});
    case Type::f32:
      return choose(float{});
    case Type::f64:
      return choose(double{});
    default:
      return {};
  }
}

template <class To, class From>
Handlers conversion() {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return lanewise<To, From>([](From a) {
      using Limits = std::numeric_limits<To>;
      constexpr auto beyond = 2 * static_cast<From>(To{1} << (Limits::digits - 1));
      constexpr auto lowest = static_cast<From>(Limits::min());
      const From inside = a < beyond ? (a > lowest ? a : lowest) : 0;
      const auto whole = static_cast<To>(inside);
      return a >= beyond ? Limits::max() : whole;
    });
  } else if constexpr (std::is_integral_v<To>) {
    return lanewise<BitsOf<To>, From>([](From a) { return a; });
  } else {
    return lanewise<To, From>([](From a) { return a; });
  }
}

/// An index that would lead into another window gives an address far from anything in the base's
/// own.
template <class Index>
u64 advanced(u64 base, u64 distance) {
  const u64 sum = base + distance;
  if constexpr (sizeof(Index) < 8) return sum;
  const bool has_left = ((sum ^ base) >> window_bits != 0) & (base >> window_bits >= first_window);
  return has_left ? (base >> window_bits << window_bits) + (u64{1} << 32U) : sum;
}

template <class Index, bool IsPowerOfTwo>
Handlers indexing() {
  return as_handler([](auto level, Wave& wave, const Step& step) {
    const u64* base = wave.frame->at<u64>(step.a);
    const Index* index = wave.frame->at<Index>(step.b);
    const auto factor = static_cast<u64>(step.immediate);
    const int shift = std::countr_zero(factor);
    return set_each<u64>(level, wave, step, [&](size_t first, size_t lane) {
      const auto steps = static_cast<u64>((index + first)[lane]);
      return advanced<Index>((base + first)[lane], IsPowerOfTwo ? steps << shift : steps * factor);
    });
  });
}

template <class Index>
Handlers indexing(i64 scale) {
  return std::has_single_bit(static_cast<u64>(scale)) ? indexing<Index, true>()
                                                      : indexing<Index, false>();
}

/// A class mask has a bit for each of the two kinds of NaN, and then from -infinity to infinity.
template <class T>
Handlers class_test() {
  return lanewise<bool, BitsOf<T>, u32>([](BitsOf<T> bits, u32 classes) {
    using Limits = std::numeric_limits<T>;
    const BitsOf<T> size = bits << 1U >> 1U;
    const auto reaches = [size](T bound) {
      return size >= std::bit_cast<BitsOf<T>>(bound) ? 1U : 0U;
    };
    const u32 rank =
        reaches(Limits::denorm_min()) + reaches(Limits::min()) + reaches(Limits::infinity());
    const u32 of_number = size != bits ? 5 - rank : 6 + rank;
    const u32 own = size > std::bit_cast<BitsOf<T>>(Limits::infinity())
                        ? reaches(Limits::quiet_NaN())
                        : of_number;
    return (classes >> own & 1U) != 0;
  });
}

/// The functions that most kernels with `expf` or `logf` spend their time in.
Handlers on_special_floats(Special which) {
  if (which == Special::exp2) return lanewise<float, float>([](float a) { return std::exp2(a); });
  if (which == Special::log2) return lanewise<float, float>([](float a) { return std::log2(a); });
  if (which != Special::scale) return {};
  return lanewise<float, float, i32>([](float a, i32 by) {
    const i64 power = by < -400 ? -400 : by > 400 ? 400 : by;
    return a * std::bit_cast<double>((1023 + power) << 52);
  });
}

const Step* on_flags(Wave& wave, const Step& step) {
  const CallFrame& frame = *wave.frame;
  const u64 a = frame.flags(step.a);
  const u64 b = frame.flags(step.b);
  const u64 value = step.op == Op::bit_and   ? a & b
                    : step.op == Op::bit_or  ? a | b
                    : step.op == Op::bit_xor ? a ^ b
                    : step.op == Op::select  ? (a & b) | (~a & frame.flags(step.c))
                                             : a;
  u64& result = frame.flags(step.result);
  result = (result & ~wave.active) | (value & wave.active);
  return step.next();
}

Handlers common_handler(const Step& step) {
  if (step.type == Type::flag) return on_flags;
  switch (step.op) {
    case Op::pack:
      return lanewise<u64, u32, u32>([](u32 low, u32 high) { return u64{high} << 32U | low; });
    case Op::high_word:
      return lanewise<u32, u64>([](u64 both) { return both >> 32U; });
    case Op::index:
      return step.from == Type::s32   ? indexing<i32>(step.immediate)
             : step.from == Type::u32 ? indexing<u32>(step.immediate)
                                      : indexing<u64>(step.immediate);
    case Op::special:
      if (step.mode == static_cast<u8>(Special::is_of_class))
        return step.type == Type::f32 ? class_test<float>() : class_test<double>();
      return step.type == Type::f32 ? on_special_floats(static_cast<Special>(step.mode))
                                    : Handlers();
    case Op::convert:
      if (step.mode != static_cast<u8>(Rounding::nearest)) return {};
      return for_type(step.type, [&]<class To>(To) {
        return for_type(step.from, []<class From>(From) { return conversion<To, From>(); });
      });
    default:
      return for_type(step.type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
          return on_integers<T>(step);
        } else {
          return on_floats<T>(step);
        }
      });
  }
}

}  // namespace

int vector_level() {
  static const int level = [] {
    int best = 1;
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
      best = 2;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
      best = 3;
#endif
    const std::string asked = environment("LOCKSTEP_VECTOR_LEVEL");
    return asked == "1" ? 1 : asked == "2" ? std::min(best, 2) : best;
  }();
  return level;
}

Handlers arithmetic_handler(const Step& step) {
  const Handlers common = common_handler(step);
  return common.of_any_lanes != nullptr ? common : run_rare_arithmetic;
}

void set_words(Wave& wave, const Step& step, u32 value) {
  static const auto fill = vectorised<void, Wave&, const Step&, u32>(
      [](auto level, Wave& own, const Step& at, u32 same) {
        set_each<u32>(level, own, at, [&](size_t, size_t) { return same; });
      });
  fill(wave, step, value);
}

void set_words(Wave& wave, const Step& step, const u32* values) {
  static const auto copy = vectorised<void, Wave&, const Step&, const u32*>(
      [](auto level, Wave& own, const Step& at, const u32* from) {
        set_each<u32>(level, own, at,
                      [&](size_t first, size_t lane) { return (from + first)[lane]; });
      });
  copy(wave, step, values);
}

}  // namespace lockstep::checker

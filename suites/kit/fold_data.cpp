#include "suites/kit/fold_data.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "support/random.hpp"

namespace lockstep {
namespace {

/// Tiny values, and perhaps one each of the large ones. Those come late, since a NaN hides
/// everything after it.
HostArray summable_extremes(ElementType type, u64 n, u64 seed) {
  const FloatFormat format = float_format(type);
  const std::array tiny = {0.0, format.smallest_denormal, format.smallest_normal,
                           format.smallest_normal - format.smallest_denormal};
  HostArray items = tabulate(type, n, [&]<class T>(T, u64 index) {
    const u64 random = random_at(seed, index);
    const double magnitude = tiny.at(random / 2 % tiny.size());
    return convert<T>(std::is_unsigned_v<T> || random % 2 == 0 ? magnitude : -magnitude);
  });
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Random random(seed + n);
  for (const double large : {format.largest, infinity, -infinity, std::nan("")}) {
    if (n == 0 || random.below(2) == 0) continue;
    items.set(n - 1 - random.below(n / 2 + 1) % n, fit_scalar(type, large).value());
  }
  return items;
}

u64 towards(Op op, u64 position) { return op == Op::max ? position : ~position; }

}  // namespace

HostArray generate_operands(const Algebra& algebra, std::string_view kind, u64 n, u64 seed) {
  if (kind == "extremes" && is_float(algebra.type) && algebra.op == Op::add) {
    return summable_extremes(algebra.type, n, seed);
  }
  HostArray items = generate(kind, algebra.type, n, seed);
  if (algebra.op == Op::affine) {
    const auto maps = items.as<u64>();
    for_each_chunk(n, [&](u64 begin, u64 end) {
      for (u64 index = begin; index < end; ++index) maps[index] |= u64{1} << 32U;
    });
  }
  return items;
}

HostArray exactly_summable(const Algebra& algebra, u64 n, u64 seed, double unit) {
  constexpr u64 largest = 3;
  const bool drops_signs =
      algebra.transform == Transform::square || algebra.transform == Transform::abs;
  const u64 room = (u64{1} << static_cast<unsigned>(float_format(algebra.acc).precision)) / 16;
  const u64 spacing = drops_signs ? ceil_div(std::max<u64>(n, 1), room) : 1;
  const auto integer_at = [&](u64 index) -> i64 {
    if (spacing > 1 && index % spacing != random_at(~seed, index / spacing) % spacing) return 0;
    const u64 random = random_at(seed, index);
    return static_cast<i64>(1 + random / 2 % largest) * (random % 2 == 0 ? 1 : -1);
  };
  HostArray items = tabulate(algebra.type, n, [&]<class T>(T, u64 index) {
    return convert<T>(static_cast<double>(integer_at(index)) * unit);
  });
  std::atomic<i64> total = 0;
  for_each_chunk(n, [&](u64 begin, u64 end) {
    i64 part = 0;
    for (u64 index = begin; index < end; ++index) part += integer_at(index);
    total += part;
  });
  if (total == 0 && n > 0) items.set(0, fit_scalar(algebra.type, (largest + 1) * unit).value());
  return items;
}

ExactUnits exact_units(const Algebra& algebra) {
  if (!is_float(algebra.type)) return {1, 1, 1};
  const FloatFormat item = float_format(algebra.type);
  const FloatFormat sum = float_format(algebra.acc);
  const int power = algebra.transform == Transform::square ? 2 : 1;
  // An item is at most 4 units, and a sum has at most as many as the accumulator counts exactly.
  const int most =
      std::min(std::ilogb(item.largest) - 2, (std::ilogb(sum.largest) - sum.precision) / power);
  const int least =
      std::max(std::ilogb(item.smallest_normal), std::ilogb(sum.smallest_normal) / power);
  return {0x1p-4, std::ldexp(1.0, least), std::ldexp(1.0, most)};
}

HostArray two_full_items(ElementType type, u64 n, u64 seed) {
  HostArray items = tabulate(type, n, []<class T>(T zero, u64) { return zero; });
  const auto bits = static_cast<u64>(float_format(type).precision - 1);
  for (const u64 which : {0U, 1U}) {
    const u64 whole = random_at(seed, which) >> (64 - bits) | 1U | u64{1} << (bits - 1);
    items.set(
        random_at(~seed, which + n) % n,
        fit_scalar(type, std::ldexp(static_cast<double>(whole), -static_cast<int>(bits))).value());
  }
  return items;
}

HostArray all_losing(Op op, ElementType type, u64 n, bool takes_infinity) {
  Scalar item = empty_result_of(op, type);
  if (is_float(type) && !takes_infinity) {
    item = fit_scalar(type, std::copysign(float_format(type).largest, item.number())).value();
  }
  return tabulate(type, n, [&]<class T>(T, u64) { return item.as<T>(); });
}

HostArray drifting(Op op, ElementType type, u64 n, u64 seed) {
  constexpr u64 noise_steps = 8;
  const u64 step = std::numeric_limits<u64>::max() / (n + noise_steps);
  return tabulate(type, n, [&]<class T>(T, u64 index) {
    return value_at<T>(towards(op, index * step + random_at(seed, index) % (noise_steps * step)));
  });
}

HostArray among_nans(ElementType type, u64 n, u64 seed) {
  const Scalar nan = fit_scalar(type, std::nanl("")).value();
  return tabulate(type, n, [&]<class T>(T, u64 index) {
    const u64 random = random_at(seed, index);
    return index == 0 || random % 2 == 0 ? nan.as<T>() : value_at<T>(random);
  });
}

HostArray planted(Op op, ElementType type, u64 n, u64 seed, std::span<const u64> places) {
  HostArray items = tabulate(type, n, [&]<class T>(T, u64 index) {
    return value_at<T>(towards(op, random_at(seed, index) >> 3U));
  });
  visit_type(type, [&]<class T>(T) {
    for (const u64 place : places) {
      items.as<T>()[place] =
          value_at<T>(towards(op, u64{1} << 62U | random_at(~seed, place) >> 3U));
    }
  });
  return items;
}

}  // namespace lockstep

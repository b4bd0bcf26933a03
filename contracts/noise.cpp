#include "contracts/noise.hpp"

#include <cmath>

#include "support/parallel.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

/// The value of `type` that is nearest to an end of the range, and not beyond it.
Scalar range_end(ElementType type, long double end, bool is_upper) {
  if (!is_float(type)) return Scalar::of(type, is_upper ? std::floor(end) : std::ceil(end));
  Scalar rounded = Scalar::of(type, end);
  const bool is_beyond = is_upper ? rounded.number() > end : rounded.number() < end;
  // A float's bits count up with its magnitude.
  if (is_beyond) rounded.bits += std::fabs(rounded.number()) > std::fabs(end) ? ~u64{0} : 1;
  return rounded;
}

std::pair<Scalar, Scalar> range_of(const ContractBuffer& buffer, ElementType type) {
  const auto [low, high] =
      buffer.range.value_or(is_float(type) ? std::pair(-1.0L, 1.0L) : std::pair(0.0L, 99.0L));
  const std::pair ends(range_end(type, low, false), range_end(type, high, true));
  // No value of the type lies in so narrow a range.
  if (ends.first.number() > ends.second.number())
    return {Scalar::of(type, low), Scalar::of(type, low)};
  return ends;
}

template <class T>
T drawn_between(T low, T high, Noise kind, u64 random) {
  if constexpr (is_float_v<T>) {
    double share = static_cast<double>(random >> 11U) * 0x1p-53;
    if (kind == Noise::low || kind == Noise::high)
      share = share / 2 + (kind == Noise::high ? 0.5 : 0);
    const auto least = convert<double>(low);
    const auto most = convert<double>(high);
    return convert<T>(std::clamp(least * (1 - share) + most * share, least, most));
  } else {
    if (kind == Noise::low || kind == Noise::high) return kind == Noise::low ? low : high;
    const auto values = static_cast<__uint128_t>(__int128_t{high} - low + 1);
    return static_cast<T>(low + static_cast<__int128_t>(values * random >> 64U));
  }
}

}  // namespace

HostArray make_noise(const ContractBuffer& buffer, const Case& subject, Noise kind, u64 seed) {
  const ArraySpec spec = buffer.in(subject);
  const auto range = range_of(buffer, spec.type);
  const bool has_zero = range.first.number() <= 0 && range.second.number() >= 0;
  HostArray items(spec.type, spec.count());
  visit_type(spec.type, [&]<class T>(T zero) {
    const std::array ends = {range.first.as<T>(), range.second.as<T>(),
                             has_zero ? zero : range.first.as<T>()};
    for_each_chunk(items.size(), [&, values = items.as<T>()](u64 begin, u64 end) {
      for (u64 index = begin; index < end; ++index) {
        const u64 random = random_at(seed, index);
        const bool is_end = kind == Noise::with_ends && random % 4 == 0;
        values[index] =
            is_end ? ends[random / 4 % 3] : drawn_between(ends[0], ends[1], kind, random);
      }
    });
  });
  return items;
}

void change_one_item(const ContractBuffer& buffer, const HostArray& items) {
  if (items.size() == 0) return;
  const auto [low, high] = range_of(buffer, items.type());
  const u64 middle = items.size() / 2;
  const long double now = items.at(middle).number();
  items.set(middle, now - low.number() > high.number() - now ? low : high);
}

}  // namespace lockstep

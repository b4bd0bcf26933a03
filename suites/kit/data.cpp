#include "suites/kit/data.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "support/random.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

enum class DataKind : u8 { uniform, sorted, reversed, equal, few, skewed, extremes, ones, digits };

u64 position_of(DataKind kind, u64 seed, u64 index, u64 step) {
  constexpr u64 few = 7;
  const u64 random = random_at(seed, index);
  switch (kind) {
    case DataKind::sorted:
      return index * step + random % step;
    case DataKind::reversed:
      return ~(index * step + random % step);
    case DataKind::equal:
      return random_at(~seed, 0) | u64{1} << 60U;  // never the position of zero
    case DataKind::few:
      return random_at(~seed, random % few);
    default:
      return random;
  }
}

/// Magnitudes spread evenly over their logarithm, so most are tiny.
template <class T>
T skewed_value(u64 random) {
  if constexpr (is_float_v<T>) {
    const int halvings = static_cast<int>(random % (sizeof(T) == 2 ? 12 : 40));
    return convert<T>(std::ldexp(value_at<double>(random), -halvings));
  } else {
    return static_cast<T>(value_at<T>(random) >> random % (8 * sizeof(T)));
  }
}

std::vector<Scalar> extreme_values(ElementType type) {
  const u64 sign = u64{1} << (8 * size_of(type) - 1);
  std::vector<u64> magnitudes = {0, 1, sign - 1, sign - 2};
  if (is_float(type)) {
    const u64 normal = u64{1} << static_cast<unsigned>(float_format(type).precision - 1);
    const u64 infinity = sign - normal;
    magnitudes = {0,       1, normal - 1, normal, infinity - 1, infinity, infinity + normal / 2,
                  sign - 1};
  }
  std::vector<Scalar> values;
  for (const u64 magnitude : magnitudes) {
    values.push_back({type, magnitude});
    values.push_back({type, magnitude | sign});
  }
  return values;
}

}  // namespace

HostArray generate(std::string_view kind_name, ElementType type, u64 n, u64 seed) {
  const auto kind = static_cast<DataKind>(index_of_name("data", kind_name, data_kinds));
  if (kind == DataKind::skewed) {
    return tabulate(type, n,
                    [&]<class T>(T, u64 index) { return skewed_value<T>(random_at(seed, index)); });
  }
  if (kind == DataKind::ones || kind == DataKind::digits) {
    const u64 choices = kind == DataKind::ones ? 1 : 9;
    return tabulate(type, n, [&]<class T>(T, u64 index) {
      return convert<T>(1 + random_at(seed, index) % choices);
    });
  }
  if (kind == DataKind::extremes) {
    const auto extremes = extreme_values(type);
    return tabulate(type, n, [&]<class T>(T, u64 index) {
      const u64 random = random_at(seed, index);
      return random % 4 == 0 ? value_at<T>(random) : extremes[random / 4 % extremes.size()].as<T>();
    });
  }
  const u64 step = std::numeric_limits<u64>::max() / std::max<u64>(n, 1);
  return tabulate(type, n, [&]<class T>(T, u64 index) {
    return value_at<T>(position_of(kind, seed, index, step));
  });
}

}  // namespace lockstep

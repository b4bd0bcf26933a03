// Generated inputs. Each item depends only on the seed and its index, so the data is the same on
// every machine, at any core count.
#pragma once

#include <array>
#include <string_view>

#include "core/host_array.hpp"
#include "support/parallel.hpp"

namespace lockstep {

/// `ones` and `digits` (1 to 9) are what failures shrink to.
inline constexpr std::array<std::string_view, 9> data_kinds = {
    "uniform", "sorted", "reversed", "equal", "few_unique", "skewed", "extremes", "ones", "digits"};

HostArray generate(std::string_view kind, ElementType type, u64 n, u64 seed);

/// The value that lies `position` / 2^64 of the way through the type's range, which for floats is
/// -1 to 1. Order is kept.
template <class T>
T value_at(u64 position) {
  if constexpr (is_float_v<T>) {
    return convert<T>(static_cast<double>(position >> 11U) * 0x1p-52 - 1);
  } else {
    const u64 sign = std::is_signed_v<T> ? u64{1} << 63U : 0;
    return static_cast<T>((position ^ sign) >> (64 - 8 * sizeof(T)));
  }
}

/// An array whose item `index` is `item(T{}, index)`.
template <class Item>
HostArray tabulate(ElementType type, u64 n, const Item& item) {
  HostArray array(type, n);
  visit_type(type, [&]<class T>(T zero) {
    const auto items = array.as<T>();
    for_each_chunk(n, [&](u64 begin, u64 end) {
      for (u64 index = begin; index < end; ++index) items[index] = item(zero, index);
    });
  });
  return array;
}

}  // namespace lockstep

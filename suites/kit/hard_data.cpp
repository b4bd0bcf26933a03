#include "suites/kit/hard_data.hpp"

#include <fmt/format.h>

#include <cmath>

#include "suites/kit/data.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr u64 largest_for_others = 1 << 24;

/// The bits below the exponent or the sign.
u64 low_bits_of(ElementType type) {
  return is_float(type) ? static_cast<u64>(float_format(type).precision - 1)
                        : 8 * size_of(type) - 1;
}

HostArray from_bits(ElementType type, u64 n, const std::function<u64(u64 index)>& bits) {
  return tabulate(type, n, [&]<class T>(T, u64 index) {
    return Scalar{type, bits(index)}.as<T>();
  });
}

/// Zeros all have one sign, so that `<` and the total order agree.
HostArray limits_without_nan(ElementType type, u64 n, u64 seed, const Layout& layout) {
  const FloatFormat format = float_format(type);
  std::vector<double> magnitudes = {format.largest, format.largest / 2, format.smallest_normal, 1};
  if (layout.takes_infinity) magnitudes.push_back(HUGE_VAL);
  if (!contains(layout.flushes_denormals, type)) magnitudes.push_back(format.smallest_denormal);
  std::vector<u64> values = {
      fit_scalar(type, layout.takes_infinity && seed % 2 == 1 ? -0.0 : 0.0).value().bits};
  for (const double magnitude : magnitudes) {
    for (const double sign : {1, -1})
      values.push_back(fit_scalar(type, sign * magnitude).value().bits);
  }
  return from_bits(type, n,
                   [&](u64 index) { return values[random_at(seed, index) % values.size()]; });
}

/// Items that share their leading bits, and differ in at most the last `most_bits`.
HostArray near_ties(ElementType type, u64 n, u64 seed, u64 most_bits) {
  // At least a half, so a float's neighbours are normal and an integer is too wide for a float.
  const u64 position = random_at(~seed, 0) | u64{3} << 62U;
  const u64 centre =
      tabulate(type, 1, [&]<class T>(T, u64) { return value_at<T>(position); }).at(0).bits;
  return from_bits(type, n, [&](u64 index) {
    const u64 random = random_at(seed, index);
    const u64 width = most_bits - random % (most_bits - 2);
    return centre ^ random >> (64 - width);
  });
}

}  // namespace

HostArray wide_magnitudes(ElementType type, u64 n, u64 seed, bool is_negative) {
  const u64 low_bits = low_bits_of(type);
  const u64 sign = u64{1} << (8 * size_of(type) - 1);
  return from_bits(type, n, [&](u64 index) {
    const u64 random = random_at(seed, index);
    const u64 fraction = random >> (64 - low_bits);
    if (!is_float(type))
      return (fraction >> random_at(~seed, index) % low_bits) ^ (is_negative ? ~u64{0} : 0);
    const u64 normal_exponents = (sign >> low_bits) - 2;
    return (is_negative ? sign : 0) | (1 + random_at(~seed, index) % normal_exponents) << low_bits |
           fraction;
  });
}

std::vector<HardData> hard_values(ElementType type, u64 n, u64 seed, const Layout& layout) {
  seed += n;
  std::vector<HardData> kinds = {
      {"positive values of every magnitude", [=] { return wide_magnitudes(type, n, seed, false); }},
      {"negative values of every magnitude", [=] { return wide_magnitudes(type, n, seed, true); }},
      {"values a few ulps apart", [=] { return near_ties(type, n, seed, 3); }},
      {"values that share their leading bits",
       [=] { return near_ties(type, n, seed, low_bits_of(type)); }}};
  if (is_float(type)) {
    kinds.push_back(
        {"extremes without NaN", [=] { return limits_without_nan(type, n, seed, layout); }});
  }
  return kinds;
}

std::string hard_key(ElementType type, const Layout& layout) {
  return fmt::format("/{:d}{:d}{:d}", layout.takes_nan, layout.takes_infinity,
                     contains(layout.flushes_denormals, type));
}

HostArray with_item_changed(const HostArray& items, u64 seed, std::optional<Scalar> value) {
  const u64 random = random_at(~seed, items.size());
  HostArray changed(items.type(), items.size());
  std::ranges::copy(items.bytes(), changed.bytes().begin());
  changed.set(random % items.size(),
              value ? *value : generate("uniform", items.type(), 1, random).at(0));
  return changed;
}

bool tries_a_changed_item(u64 n, const Layout& layout) {
  return !layout.is_lockstep && n > 0 && n <= largest_for_others;
}

void add_affordable(std::vector<TrialRecipe>& recipes, std::vector<TrialRecipe> extras, u64 n,
                    const Layout& layout) {
  constexpr u64 largest_for_ours = 1 << 20;
  constexpr u64 largest_for_all_on_a_checker = 1 << 12;
  if (extras.empty() || n > (layout.is_lockstep ? largest_for_ours : largest_for_others)) return;
  const u64 largest_for_all =
      layout.is_on_checker ? largest_for_all_on_a_checker : largest_for_ours;
  if (layout.is_lockstep || n > largest_for_all) {
    recipes.push_back(std::move(extras[random_at(n, 0) % extras.size()]));
  } else {
    std::ranges::move(extras, std::back_inserter(recipes));
  }
}

}  // namespace lockstep

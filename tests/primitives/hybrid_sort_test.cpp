#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numbers>

#include "primitives/bucket_sort/bucket_sort.hpp"
#include "primitives/common/key_order.hpp"
#include "reference/sort.hpp"
#include "suites/kit/data.hpp"
#include "support/random.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

using ValueType = std::optional<ElementType>;

HostArray positions(ElementType type, u64 n) {
  return tabulate(type, n, [&]<class T>(T, u64 index) { return convert<T>(index); });
}

class HybridSort : public OnDevice {
 protected:
  [[nodiscard]] bool is_gpu() const { return device->info().kind == DeviceKind::gpu; }
  /// Enough keys for a survey, and for many windows.
  [[nodiscard]] u64 many() const { return is_gpu() ? 5000011 : 4001; }

  static void expect_stable_order(const HostArray& keys, const DeviceArray& out,
                                  const DeviceArray& values_out, bool has_values,
                                  bool is_descending = false) {
    const HostArray values = positions((*values_out).type, keys.size());
    const HostArray sorted(keys.type(), keys.size());
    const HostArray moved(values.type(), keys.size());
    reference::block_sort(
        is_descending ? reference::SortOrder::descending : reference::SortOrder::ascending,
        keys.size(), keys, sorted, values, moved);
    EXPECT_TRUE(std::ranges::equal(out.items().bytes(), sorted.bytes()));
    EXPECT_TRUE(!has_values || std::ranges::equal(values_out.items().bytes(), moved.bytes()));
  }

  /// Checks a sort, and says whether it went by buckets. Its last pass then left the keys nearly in
  /// order at the start of the scratch.
  bool sorts_by_buckets(const HostArray& keys, ValueType values, bool is_descending = false) {
    const u64 n = keys.size();
    BucketSort sort(*device, {.type = keys.type(),
                              .shape = {.items = 4, .algo = "radix"},
                              .values = values,
                              .is_descending = is_descending,
                              .typical_size = n});
    const Allocation scratch = device->allocate(sort.scratch_bytes(n));
    const DeviceArray in(*device, keys);
    const DeviceArray out(*device, keys);
    const DeviceArray values_in(*device, positions(values.value_or(ElementType::u32), n));
    const DeviceArray values_out(*device, values_in.items());
    if (values) {
      sort.enqueue(*in, *out, *values_in, *values_out, scratch.buffer());
    } else {
      sort.enqueue(*in, *out, scratch.buffer());
    }
    expect_stable_order(keys, out, values_out, values.has_value(), is_descending);

    const HostArray spare(keys.type(), n);
    device->read(aligned_scratch(*device, scratch.buffer(), sort.scratch_bytes(n))
                     .slice(0, spare.bytes().size()),
                 spare.bytes());
    const auto median = out.items().at(n / 2).number();
    u64 misplaced = 0;
    for (u64 at = 0; at < n / 4; ++at)
      misplaced += (spare.at(at).number() > median) != is_descending ? 1U : 0U;
    return misplaced < n / 100 && !std::ranges::equal(spare.bytes(), out.items().bytes());
  }
};

double fraction_at(u64 seed, u64 index) {
  return (value_at<double>(random_at(seed, index)) + 1) / 2;
}

double normal_at(u64 index) {
  return std::sqrt(-2 * std::log(1 - fraction_at(1, index))) *
         std::cos(2 * std::numbers::pi * fraction_at(2, index));
}

TEST_P(HybridSort, KeysThatAreSpreadOutGoByBuckets) {
  const u64 n = many();
  EXPECT_TRUE(sorts_by_buckets(generate("uniform", ElementType::i32, n, 1), {}));
  EXPECT_TRUE(sorts_by_buckets(generate("sorted", ElementType::u64, n, 1), ElementType::u32, true));
  EXPECT_TRUE(sorts_by_buckets(
      tabulate(ElementType::i32, n,
               []<class T>(T, u64 index) { return convert<T>(fraction_at(1, index) * 3e7 - 1e7); }),
      {}));
  // The first is linear in the values, and the second in the words.
  EXPECT_TRUE(
      sorts_by_buckets(tabulate(ElementType::f32, n,
                                []<class T>(T, u64 index) { return convert<T>(normal_at(index)); }),
                       ElementType::u64, true));
  EXPECT_TRUE(sorts_by_buckets(
      tabulate(ElementType::f64, n,
               []<class T>(T, u64 index) { return convert<T>(std::exp(9 * normal_at(index))); }),
      {}));
}

TEST_P(HybridSort, ClusteredKeysGetEveryPass) {
  const HostArray keys = generate("uniform", ElementType::u64, many(), 1);
  for (u64& key : keys.as<u64>()) key = random_at(2, key % (many() / 150)) + key % 1000;
  EXPECT_FALSE(sorts_by_buckets(keys, {}));
}

/// The samples miss most of these, which then lie beyond the ruler's ends.
TEST_P(HybridSort, FloatsWithOutliersAreOrdered) {
  for (const ElementType type : {ElementType::f32, ElementType::f64}) {
    u64 taken = 0;
    for (u64 seed = 0; seed < 6; ++seed) {
      const HostArray keys = generate("uniform", type, many(), seed);
      const HostArray extremes = generate("extremes", type, 12, seed);
      for (u64 at = 0; at < extremes.size(); ++at)
        keys.set(random_at(seed, at) % many(), extremes.at(at));
      taken += seed % 2 == 0 ? sorts_by_buckets(keys, {})
                             : sorts_by_buckets(keys, ElementType::u32, true);
    }
    EXPECT_GT(taken, 0U) << name_of(type);
  }
}

/// Keys in the order of their top `digits`. A bucket may fill several windows, and its keys be
/// spread out, close together, of a few values, or equal but for one.
HostArray buckets_of_any_kind(ElementType type, u64 digits, u64 window, u64 seed) {
  Random random(seed);
  const u64 low_bits = 8 * (size_of(type) - digits);
  const u64 last = (u64{1} << (8 * digits)) - 1;
  std::vector<u64> keys;
  for (u64 number = 0, bucket = 0; number < 24; ++number) {
    const std::array<u64, 8> sizes = {1,          3,          40,         40,
                                      window / 4, window / 2, window + 1, 5 * window / 2};
    const u64 kind = random.below(4);
    const u64 centre = random_at(seed, number) >> (65 - low_bits);
    for (u64 left = sizes.at(random.below(sizes.size())); left > 0; --left) {
      const u64 any = random_at(~seed, keys.size());
      const u64 low = kind == 0 || left == 2
                          ? any >> (64 - low_bits)
                          : centre + any % std::array<u64, 3>{999, 5, 1}.at(kind - 1);
      keys.push_back((number == 23 ? last : bucket) << low_bits | low);
    }
    bucket += random.below(8) == 0 ? last / 24 : 1;
  }
  return tabulate(type, keys.size(),
                  [&]<class T>(T, u64 index) { return convert<T>(keys[index]); });
}

/// The survey would refuse these, but it is only a sample.
TEST_P(HybridSort, BucketsOfAnySizeAndKindAreOrderedStably) {
  constexpr auto narrow = ElementType::u32;
  constexpr auto wide = ElementType::u64;
  u64 seed = 0;
  for (const auto& [type, values, is_interleaved] :
       {std::tuple<ElementType, ValueType, bool>{narrow, {}, false},
        {narrow, narrow, true},
        {narrow, wide, false},
        {wide, {}, false},
        {wide, narrow, false}}) {
    HybridStages stages(
        *device, {type, values, key_parameters(type, KeyOrder::ascending), is_interleaved,
                  device->info().has(feature::subgroups) ? Path::native : Path::portable, 1});
    for (const unsigned digits : {1U, 2U, 2U}) {
      SCOPED_TRACE(++seed);
      const HostArray keys = buckets_of_any_kind(type, digits, stages.window_size(), seed);
      const auto n = keys.size();
      const DeviceArray values_in(*device, positions(values.value_or(narrow), n));
      const DeviceArray in(*device,
                           !is_interleaved ? keys : tabulate(type, 2 * n, [&]<class T>(T, u64 at) {
                             return convert<T>(at % 2 == 0 ? keys.at(at / 2).bits : at / 2);
                           }));
      const DeviceArray out(*device, keys);
      const DeviceArray values_out(*device, values_in.items());

      // As radix_digits.inc lays it out, with the plain ruler.
      const HostArray header = tabulate(narrow, 256, []<class T>(T, u64) { return convert<T>(0); });
      header.set(size_of(type) + 2, Scalar::of(narrow, size_of(type) - digits));
      const auto words = size_of(type) / 4;
      for (auto word = 32 + words; word < 32 + 2 * words; ++word)
        header.set(word, Scalar::of(narrow, ~0U));
      header.set(32 + 3 * words, Scalar::of(narrow, 1));
      const DeviceArray on_device(*device, header);

      ScratchLayout measure;
      static_cast<void>(stages.lay_out(n, measure));
      const Allocation scratch = device->allocate(measure.bytes());
      ScratchLayout layout(scratch.buffer(), measure.bytes());
      stages.enqueue_ordering(
          {*in, *out, is_interleaved ? (*in).slice(1, 2 * n - 1) : *values_in, *values_out}, n,
          *on_device, stages.lay_out(n, layout));
      expect_stable_order(keys, out, values_out, values.has_value());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Every, HybridSort, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

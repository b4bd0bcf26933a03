#include "primitives/bucket_sort/bucket_sort.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/idle_device.hpp"
#include "core/trace.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/sort_check.hpp"
#include "support/random.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/made_up_gpu.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

using BucketSortPlan = OnDevice;

/// Each cluster shares a cell of its leaf. The sizes straddle what a leaf's windows can order.
TEST_P(BucketSortPlan, KeysInClustersOfAnySizeAreSorted) {
  constexpr u64 n = 2503;
  for (const ElementType type : {ElementType::u32, ElementType::u64}) {
    for (const u64 cluster : {3U, 6U, 10U, 40U}) {
      for (const u64 width : {1U, 16U}) {
        const HostArray keys = tabulate(type, n, [&]<class T>(T, u64 index) {
          return convert<T>(random_at(1, index % (n / cluster)) << 4U |
                            random_at(2, index) % width);
        });
        const HostArray sorted = run("bucket_sort/algo=staged/type=" + name_of(type), keys);
        EXPECT_TRUE(std::ranges::equal(sorted.bytes(), sorted_copy(keys).bytes()))
            << name_of(type) << " in clusters of " << cluster << ", " << width << " wide";
      }
    }
  }
}

/// Common keys are only counted. They may be the least or the largest, and the rare ones lie
/// anywhere.
TEST_P(BucketSortPlan, CommonKeysAreCountedAmongRareOnes) {
  for (const u64 common : {1U, 2U, 40U, 64U}) {
    for (const u64 rare_period : {3U, 5000U}) {
      const HostArray keys = tabulate(ElementType::u32, 1201, [&]<class T>(T, u64 index) {
        const u64 which = random_at(1, index) % common;
        return convert<T>(index % rare_period == 2
                              ? random_at(2, index)
                              : which * 0xffffffffU / std::max<u64>(1, common - 1));
      });
      EXPECT_EQ(text_of(run("bucket_sort/type=u32/algo=radix/wg=64/items=3", keys)),
                text_of(sorted_copy(keys)))
          << common;
    }
  }
}

TEST_P(BucketSortPlan, LeavesAreNoLargerThanAsked) {
  const u64 usual = BucketSort(*device, {}).leaf_size();
  EXPECT_EQ(BucketSort(*device, {.largest_leaf = usual - 1}).leaf_size(), usual / 2);
}

TEST_P(BucketSortPlan, RangesAreCheckedBeforeAnythingIsWritten) {
  BucketSort sort(*device, {.type = ElementType::u32, .most_items = 6});
  const Allocation keys = device->allocate(24);
  const Allocation spare = device->allocate(24);
  const Allocation ranges = device->allocate(32);
  const Allocation scratch = device->allocate(sort.ranges_scratch_bytes(6, 2));
  const auto after = [&](std::array<u64, 4> pairs) {
    const HostArray items = array_of("u32", "6 5 4 3 2 1");
    device->write(keys.buffer(), items.bytes());
    device->write(ranges.buffer(), std::as_bytes(std::span(pairs)));
    std::string error;
    try {
      sort.enqueue_ranges(keys.buffer(ElementType::u32), ranges.buffer(ElementType::u64),
                          spare.buffer(ElementType::u32), scratch.buffer());
    } catch (const UsageError& refusal) {
      error = std::string(": ") + refusal.what();
    }
    device->read(keys.buffer(), items.bytes());
    return text_of(items) + error;
  };
  EXPECT_EQ(after({4, 2, 0, 3}), "4 5 6 3 1 2");
  EXPECT_EQ(after({2, 2, 0, 3}), "6 5 4 3 2 1: the ranges that begin at 0 and at 2 overlap");
  EXPECT_EQ(after({0, 2, 4, 3}),
            "6 5 4 3 2 1: range 1, of 3 keys from 4 on, passes the end of the 6 keys");
}

INSTANTIATE_TEST_SUITE_P(Every, BucketSortPlan, testing::ValuesIn(present_devices(false)),
                         device_test_name);

/// One huge segment among very many small ones asks for the longest shares.
TEST(StagedScatter, SharesStayWithinTheKernelsCounter) {
  DeviceInfo info = made_up_gpu();
  info.features = {feature::atomics64};
  IdleDevice device(info, {});
  constexpr u64 n = u64{1} << 34U;
  BucketStages stages(device, {ElementType::u32, true, 4, n, {.algo = "staged"}});
  const Buffer keys{&info, ElementType::u32, 0, n};
  const Buffer table{&info, ElementType::u64, 0, n};
  Trace trace;
  device.set_trace(&trace);
  stages.scatter({.list = table, .count = 1 << 22, .buckets = 4, .largest = n / 2}, keys, keys,
                 table, keys, table);
  // Its shares, then their length.
  const u64 length = (u64{1} << 31U) - stages.shape().tile();
  EXPECT_THAT(trace.launches.back(), testing::HasSubstr(fmt::format("u32 5, u64 {},", length)));
}

}  // namespace
}  // namespace lockstep

#include "primitives/bucket_sort.hpp"

#include "core/random.hpp"
#include "suites/data.hpp"
#include "suites/sort_check.hpp"
#include "tests/support/on_device.hpp"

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
        const HostArray sorted = run("bucket_sort/type=" + name_of(type), keys);
        EXPECT_TRUE(std::ranges::equal(sorted.bytes(), sorted_copy(keys).bytes()))
            << name_of(type) << " in clusters of " << cluster << ", " << width << " wide";
      }
    }
  }
}

TEST_P(BucketSortPlan, LeavesAreNoLargerThanAsked) {
  const u64 usual = BucketSort(*device, {}).leaf_size();
  EXPECT_EQ(BucketSort(*device, {.largest_leaf = usual - 1}).leaf_size(), usual / 2);
}

INSTANTIATE_TEST_SUITE_P(Every, BucketSortPlan, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

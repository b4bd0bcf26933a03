// No call may see what an earlier one left, in the scratch or in the words that its plan keeps.

#include <gtest/gtest.h>

#include "primitives/bucket_sort/bucket_sort.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/select/select.hpp"
#include "reference/reduce.hpp"
#include "reference/scan.hpp"
#include "reference/select.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/sort_check.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

class ReusedPlan : public OnDevice {
 protected:
  static constexpr ElementType type = ElementType::u32;
  static constexpr u64 most_items = 1500;

  /// A single pass for the first size keeps a table, which only the smaller calls fit.
  static constexpr std::array<u64, 2> typical_sizes = {500, 1 << 26};

  static ShapeRequest small_tiles(const std::string& algo) {
    return {.wg = Extent{32}, .items = 2, .algo = algo};
  }

  /// Calls `check(in, out, scratch)` with new items each time, at sizes that shrink and grow.
  template <class Check>
  void for_each_call(u64 scratch_bytes, const Check& check) {
    const Allocation scratch = device->allocate(scratch_bytes);
    u64 seed = 0;
    for (const u64 n : {900U, 900U, 333U, 0U, 1500U, 7U, 1100U, 65U, 500U, 400U, 129U, 900U}) {
      SCOPED_TRACE(n);
      device->fill(scratch.buffer(), 0xa7);
      check(DeviceArray(*device, generate("uniform", type, n, ++seed)),
            DeviceArray(*device, HostArray(type, n)), scratch.buffer());
    }
  }
};

TEST_P(ReusedPlan, ReduceCountsItsGroupsAfresh) {
  Reduce reduce(*device, {.type = type, .shape = small_tiles("single_pass")});
  for_each_call(reduce.scratch_bytes(most_items),
                [&](const DeviceArray& in, const DeviceArray& /*out*/, const Buffer& scratch) {
                  const DeviceArray total(*device, "u32", "1");
                  reduce.enqueue(*in, *total, scratch);
                  EXPECT_EQ(total.text(), reference::reduce(Op::add, in.items()).text());
                });
}

TEST_P(ReusedPlan, ScanIgnoresEarlierTotals) {
  for (const u64 prepared : typical_sizes) {
    Scan scan(*device, {.typical_size = prepared, .shape = small_tiles("single_pass")});
    for_each_call(scan.scratch_bytes(most_items), [&](const DeviceArray& in, const DeviceArray& out,
                                                      const Buffer& scratch) {
      scan.enqueue(*in, *out, scratch, {.stall_period = (*in).count % 100 == 0 ? 3U : 0U});
      const HostArray expected(type, (*in).count);
      reference::scan({Op::add}, in.items(), expected);
      EXPECT_EQ(out.text(), text_of(expected));
    });
  }
}

TEST_P(ReusedPlan, ScanInPlaceIgnoresEarlierTotalsAndClaims) {
  for (const u64 prepared : typical_sizes) {
    Scan scan(*device,
              {.in_place = true, .typical_size = prepared, .shape = small_tiles("single_pass")});
    u32 calls = 0;
    for_each_call(scan.scratch_bytes(most_items),
                  [&](const DeviceArray& in, const DeviceArray& /*out*/, const Buffer& scratch) {
                    const HostArray expected(type, (*in).count);
                    reference::scan({Op::add}, in.items(), expected);
                    scan.enqueue(*in, *in, scratch, {.stall_period = ++calls % 2 == 1 ? 3U : 0U});
                    EXPECT_EQ(in.text(), text_of(expected));
                  });
  }
}

void expect_half_selected(Device& device, Select& select, const DeviceArray& in,
                          const DeviceArray& out, const Buffer& scratch, u32 stall_period) {
  const Scalar half{(*in).type, u64{1} << 31U};
  const HostArray expected((*in).type, (*in).count);
  const u64 matches = reference::select(in.items(), half, expected);
  const DeviceArray count(device, "u64", "9999");
  select.enqueue(*in, *out, *count, scratch, {half, stall_period});
  EXPECT_EQ(count.text(), std::to_string(matches));
  EXPECT_EQ(text_of(out.items().slice(0, matches)), text_of(expected.slice(0, matches)));
}

TEST_P(ReusedPlan, SelectIgnoresEarlierCounts) {
  for (const u64 prepared : typical_sizes) {
    Select select(*device,
                  {.type = type, .shape = small_tiles("single_pass"), .typical_size = prepared});
    for_each_call(select.scratch_bytes(most_items),
                  [&](const DeviceArray& in, const DeviceArray& out, const Buffer& scratch) {
                    expect_half_selected(*device, select, in, out, scratch,
                                         (*in).count % 100 == 0 ? 3 : 0);
                  });
  }
}

TEST_P(ReusedPlan, SelectInPlaceIgnoresEarlierCountsAndTilesPutOff) {
  for (const u64 prepared : typical_sizes) {
    Select select(*device, {.type = type,
                            .shape = small_tiles("single_pass"),
                            .in_place = true,
                            .typical_size = prepared});
    u32 calls = 0;
    for_each_call(select.scratch_bytes(most_items),
                  [&](const DeviceArray& in, const DeviceArray& /*out*/, const Buffer& scratch) {
                    expect_half_selected(*device, select, in, in, scratch,
                                         ++calls % 2 == 1 ? 3 : 0);
                  });
  }
}

TEST_P(ReusedPlan, SortCountsItsDigitsAfresh) {
  BucketSort sort(*device, {.type = type, .shape = small_tiles("radix")});
  for_each_call(sort.scratch_bytes(most_items),
                [&](const DeviceArray& in, const DeviceArray& out, const Buffer& scratch) {
                  sort.enqueue(*in, *out, scratch);
                  EXPECT_EQ(out.text(), text_of(sorted_copy(in.items())));
                });
}

INSTANTIATE_TEST_SUITE_P(Every, ReusedPlan, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

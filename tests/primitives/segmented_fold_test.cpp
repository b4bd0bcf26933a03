#include <gmock/gmock.h>

#include "lockstep.hpp"
#include "reference/reduce.hpp"
#include "reference/scan.hpp"
#include "suites/kit/data.hpp"
#include "support/random.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

using SegmentedFolds = OnDevice;

TEST_P(SegmentedFolds, EachSegmentIsTakenAloneAndBadOffsetsAreNamed) {
  constexpr auto type = ElementType::i32;
  SegmentedReduce reduce(*device, {.type = type, .offsets = ElementType::u32});
  SegmentedScan scan(*device, {.algebra = {type, type}, .offsets = ElementType::u32});
  const Allocation scratch =
      device->allocate(reduce.scratch_bytes(6, 3) + scan.scratch_bytes(6, 3));
  const DeviceArray in(*device, "i32", "1 2 3 4 5 6");
  const auto results = [&](const char* offsets) {
    const DeviceArray totals(*device, "i32", "9 9 9");
    const DeviceArray sums(*device, "i32", "9 9 9 9 9 9");
    const DeviceArray bounds(*device, "u32", offsets);
    const std::string refusal =
        refusal_of([&] { reduce.enqueue(*in, *totals, *bounds, scratch.buffer()); });
    EXPECT_EQ(refusal, refusal_of([&] {
                scan.enqueue(*in, *sums, *bounds, scratch.buffer(),
                             {ScanMode::exclusive, Scalar::of(type, 10)});
              }));
    return refusal.empty() ? totals.text() + "; " + sums.text() : refusal;
  };
  EXPECT_EQ(results("0 2 2 6"), "3 0 18; 10 11 10 13 17 22");
  EXPECT_EQ(results("2 3 4 4"), "3 4 0; 10 11 10 10 10 15");
  EXPECT_EQ(results("0 4 3 6"), "offsets descend: offsets[2] is 3, after 4");
  EXPECT_THAT(results("0 1 2 7"), testing::StartsWith("offsets[3] is 7, which is past the end"));
}

/// Runs of empty segments and long ones each fill several shares. Every other round has an offset
/// of any value, and on a checker a stray access would be a finding.
TEST_P(SegmentedFolds, RandomOffsetsGiveTheReferencesResultsOrAFault) {
  constexpr auto type = ElementType::u64;
  constexpr u64 n = 400;
  constexpr u64 segments = 120;
  const ShapeRequest shape{.wg = Extent{5}, .items = 4};
  const auto limited = open({.build_options = "", .max_launch_items = 40});
  SegmentedReduce reduce(*limited, {.type = type, .shape = shape});
  const Algebra affine{type, type, Op::affine};
  SegmentedScan scan(*limited, {.algebra = affine, .in_place = true, .shape = shape});
  SegmentedScan single_pass(*limited,
                            {.algebra = affine, .shape = {shape.wg, shape.items, "single_pass"}});
  const Allocation scratch = limited->allocate(single_pass.scratch_bytes(n, segments));
  for (u64 round = 0; round < 16; ++round) {
    SCOPED_TRACE(round);
    Random random(round);
    const HostArray items = generate("uniform", type, n, round);
    for (u64& item : items.as<u64>()) item |= u64{1} << 32U;
    std::vector<u64> offsets(segments + 1);
    for (u64& offset : offsets)
      offset = random.below(3) == 0 ? random.below(n / 3) : random.below(3) * (n / 2 - round);
    std::ranges::sort(offsets);
    if (round % 2 == 1) offsets[random.below(segments)] = random_at(round, 0) >> random.below(64);
    const bool are_sound = std::ranges::is_sorted(offsets) && offsets.back() <= n;
    const HostArray bounds = HostArray::of<u64>(type, offsets);
    const HostArray totals(type, segments);
    const HostArray running(type, n);
    if (are_sound) {
      reference::segmented_reduce(Op::add, bounds, items, totals);
      reference::segmented_scan({Op::affine}, bounds, items, running);
    }
    const DeviceArray in(*limited, items);
    const DeviceArray out(*limited, generate("uniform", type, segments, 1));
    const DeviceArray on_device(*limited, bounds);
    const DeviceArray fault(*limited, "u32", "77");
    reduce.enqueue_without_waiting(*in, *out, *on_device, *fault, scratch.buffer());
    EXPECT_EQ(fault.text() == "0", are_sound);
    const DeviceArray apart(*limited, items);
    single_pass.enqueue_without_waiting(*in, *apart, *on_device, *fault, scratch.buffer(),
                                        {.stall_period = static_cast<u32>(round / 4)});
    EXPECT_EQ(fault.text() == "0", are_sound);
    scan.enqueue_without_waiting(*in, *in, *on_device, *fault, scratch.buffer(), {});
    EXPECT_EQ(fault.text() == "0", are_sound);
    if (!are_sound) continue;
    EXPECT_EQ(out.text(), text_of(totals));
    EXPECT_EQ(in.text(), text_of(running));
    EXPECT_EQ(apart.text(), text_of(running));
  }
}

INSTANTIATE_TEST_SUITE_P(Every, SegmentedFolds, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

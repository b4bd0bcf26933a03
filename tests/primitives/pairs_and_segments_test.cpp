#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "core/idle_device.hpp"
#include "core/trace.hpp"
#include "lockstep.hpp"
#include "reference/sort.hpp"
#include "suites/bucket_sort/sort_trials.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/segments.hpp"
#include "support/random.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/made_up_gpu.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

using PairSorts = OnDevice;
using testing::HasSubstr;

Case sort_case(const std::string& axes) {
  return find_suite("bucket_sort").complete(Case::parse("bucket_sort/" + axes));
}

TEST_P(PairSorts, TiesKeepTheirOrderEitherWay) {
  const HostArrays inputs = {{"in", array_of("i32", "2 -1 2 7 -1")},
                             {"values_in", array_of("u64", "0 1 2 3 4")}};
  const auto values = [&](const std::string& order) {
    return text_of(run_all(*device, "bucket_sort/type=i32/values=u64/order=" + order, inputs)
                       .at("values_out"));
  };
  EXPECT_EQ(values("ascending"), "1 4 0 2 3");
  EXPECT_EQ(values("descending"), "3 0 2 1 4");
}

TEST_P(PairSorts, ValuesOfAnotherLengthAreRefused) {
  BucketSort sort(*device, {.type = ElementType::u32, .values = ElementType::u32});
  const Allocation scratch = device->allocate(sort.scratch_bytes(3));
  const DeviceArray keys(*device, "u32", "3 1 2");
  const DeviceArray out(*device, "u32", "0 0 0");
  const DeviceArray values(*device, "u32", "7 8");
  EXPECT_EQ(refusal_of([&] { sort.enqueue(*keys, *out, *values, *values, scratch.buffer()); }),
            "there are 2 values for 3 keys");
  EXPECT_THAT(refusal_of([&] { sort.enqueue(*keys, *out, *keys, *out, scratch.buffer()); }),
              HasSubstr("'out' and 'values_out' may not overlap"));
  EXPECT_EQ(out.text(), "0 0 0");
}

TEST_P(PairSorts, SegmentsAreSortedAloneAndBadOffsetsWriteNothing) {
  for (const char* type : {"u32", "u64"}) {
    SegmentedSort sort(*device, {.type = ElementType::i32, .offsets = parse_element_type(type)});
    const Allocation scratch = device->allocate(sort.scratch_bytes(8));
    const DeviceArray keys(*device, "i32", "9 4 1 -3 8 7 5 2");
    const auto sorted = [&](const char* offsets) {
      const DeviceArray out(*device, "i32", repeated("0", 8));
      const DeviceArray bounds(*device, type, offsets);
      const std::string refusal =
          refusal_of([&] { sort.enqueue(*keys, *out, *bounds, scratch.buffer()); });
      return out.text() + refusal;
    };
    const std::string untouched = repeated("0", 8);
    EXPECT_EQ(sorted("0 4 4 5 8"), "-3 1 4 9 8 2 5 7");
    EXPECT_EQ(sorted("1 4 6"), "9 -3 1 4 7 8 5 2");
    EXPECT_EQ(sorted("3"), keys.text());
    EXPECT_EQ(sorted("0 5 3 2 8"), untouched + "offsets descend: offsets[2] is 3, after 5");
    EXPECT_EQ(sorted("0 4 4294967295"),
              untouched + "offsets[2] is 4294967295, which is past the end of the 8 keys");
  }
}

TEST_P(PairSorts, WithoutWaitingBadOffsetsAreReportedOnTheDevice) {
  // Groups of 1 take at most 32 offsets in one launch.
  for (const size_t empty_segments : {size_t{0}, size_t{40}}) {
    SegmentedSort sort(*device, {.type = ElementType::i32, .shape = {.wg = Extent{1}, .items = 3}});
    const Allocation scratch = device->allocate(sort.scratch_bytes(8));
    const DeviceArray keys(*device, "i32", "9 4 1 -3 8 7 5 2");
    const auto sorted = [&](const std::string& first, const char* rest) {
      const DeviceArray out(*device, "i32", repeated("0", 8));
      const DeviceArray fault(*device, "u32", "77");
      const DeviceArray bounds(*device, "u64", repeated(first, empty_segments + 1) + rest);
      sort.enqueue_without_waiting(*keys, *out, *bounds, *fault, scratch.buffer());
      return std::pair(out.text(), std::stoull(fault.text()));
    };
    using Outcome = std::pair<std::string, unsigned long long>;
    EXPECT_EQ(sorted("0", " 4 4 5 8"), Outcome("-3 1 4 9 8 2 5 7", 0));
    EXPECT_EQ(sorted("1", " 4 6"), Outcome("9 -3 1 4 7 8 5 2", 0));
    EXPECT_EQ(sorted("3", ""), Outcome(keys.text(), 0));
    EXPECT_EQ(sorted("0", " 5 3 2 8"), Outcome(repeated("0", 8), empty_segments + 3));
    EXPECT_EQ(sorted("0", " 4294967304"), Outcome(repeated("0", 8), empty_segments + 2));
  }
}

/// More than 256 segments in a window take a second pass on their numbers.
TEST_P(PairSorts, EveryPathIsSplitUnderTheLaunchLimit) {
  const auto limited = open({.build_options = "", .max_launch_items = 100});
  for (const char* axes : {"algo=radix/items=2", "segment=2/items=24", "segment=300/items=2",
                           "segment=2/items=24/waits=false", "segment=300/items=2/waits=false"}) {
    const Case subject =
        sort_case(fmt::format("type=u32/values=u32/stable=true/wg=48/n=1999/{}", axes));
    const Trial trial =
        whole_sort_trial(subject, {}, generate("skewed", ElementType::u32, 1999, 1));
    EXPECT_FALSE(check_bits(trial, run_all(*limited, subject.id(), trial.inputs), {}).difference)
        << axes;
  }
}

/// One group counts all the keys, in 16 copies of a 16-bit counter.
TEST_P(PairSorts, DigitsAreCountedBeyondTheRangeOfNarrowCounters) {
  constexpr u64 n = 16 * 65536 + 5000;
  const auto limited = open({.build_options = "", .max_launch_items = 512});
  const Case subject =
      sort_case(fmt::format("type=u32/values=u32/stable=true/algo=radix/wg=512/items=16/n={}", n));
  const HostArray keys = tabulate(ElementType::u32, n, []<class T>(T, u64 index) {
    return convert<T>(index % 1000 == 0 ? 1 : 0);
  });
  const Trial trial = whole_sort_trial(subject, {}, keys);
  EXPECT_FALSE(check_bits(trial, run_all(*limited, subject.id(), trial.inputs), {}).difference);
}

INSTANTIATE_TEST_SUITE_P(Every, PairSorts, testing::ValuesIn(present_devices(false)),
                         device_test_name);

TEST(SegmentData, LengthsAreMixed) {
  constexpr u64 n = 400000;
  for (const u64 mean : {1U, 32U, 1000U}) {
    const Case subject = sort_case(fmt::format("type=u32/n={}/segment={}", n, mean));
    const Trial trial = whole_sort_trial(subject, {}, generate("uniform", ElementType::u32, n, 1));
    const auto offsets = trial.inputs.at("offsets").as<u64>();
    ASSERT_EQ(offsets.size(), n / mean + 1);
    ASSERT_TRUE(std::ranges::is_sorted(offsets));
    EXPECT_EQ(offsets.back(), n);
    std::vector<u64> lengths(offsets.size());
    std::adjacent_difference(offsets.begin(), offsets.end(), lengths.begin());
    EXPECT_GT(std::ranges::count(lengths, 0), 1);
    EXPECT_GT(std::ranges::count(lengths, 1), 0);
    EXPECT_GT(std::ranges::max(lengths), 1U << 16U);
  }
}

TEST(SegmentReference, KeysOutsideTheSegmentsStay) {
  const HostArray out(ElementType::u32, 6);
  reference::segmented_sort(reference::SortOrder::ascending, array_of("u64", "0 3 3 5"),
                            array_of("u32", "4 1 3 9 7 2"), out);
  EXPECT_EQ(text_of(out), "1 3 4 7 9 2");
}

class UnwaitedDevice : public IdleDevice {
 public:
  using IdleDevice::IdleDevice;
  void finish() override { throw Error("it waited"); }

 private:
  void read_bytes(const Buffer& /*from*/, std::byte* /*to*/) override { throw Error("it read"); }
};

TEST(RadixSortPlan, NeverWaitsOnTheQueue) {
  DeviceInfo info = made_up_gpu();
  UnwaitedDevice device(info, {});
  for (const u64 n : {u64{100}, u64{100003}, u64{3} << 30U}) {
    BucketSort sort(device, {.type = ElementType::u32, .most_items = n});
    const Buffer all{&info, ElementType::u32, 0, 2 * n + sort.scratch_bytes(n)};
    Trace trace;
    device.set_trace(&trace);
    EXPECT_NO_THROW(
        sort.enqueue(all.slice(0, n), all.slice(n, n), all.slice(2 * n, sort.scratch_bytes(n))));
    EXPECT_FALSE(trace.launches.empty());
    device.set_trace(nullptr);
  }
}

}  // namespace
}  // namespace lockstep

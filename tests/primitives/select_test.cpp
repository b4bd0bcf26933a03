#include "primitives/select/select.hpp"

#include <gmock/gmock.h>

#include "suites/kit/data.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

class SelectRules : public OnDevice {
 protected:
  /// The matches of a select in place, or into a buffer of its own.
  std::string kept(const Select::Options& options, const HostArray& items,
                   const Select::Call& call) {
    Select select(*device, options);
    const Allocation scratch = device->allocate(select.scratch_bytes(items.size()));
    const DeviceArray in(*device, items);
    const DeviceArray apart(*device, items);
    const DeviceArray count(*device, "u64", "99999");
    const DeviceArray& out = options.in_place ? in : apart;
    select.enqueue(*in, *out, *count, scratch.buffer(), call);
    return text_of(out.items().slice(0, count.items().at(0).bits));
  }
};

TEST_P(SelectRules, APredicateSeesItemsInTheirOwnType) {
  const HostArray items = array_of("f32", "-2.5 0.5 nan 3 -1");
  EXPECT_EQ(kept({.type = ElementType::f32, .predicate = "x * x > threshold"}, items,
                 {Scalar::of(ElementType::f32, 1.0F)}),
            "-2.5 3");
  EXPECT_THROW(Select(*device, {.predicate = "x >"}), BuildError);
  EXPECT_THROW(Select(*device, {.predicate = "x > 0", .has_flags = true}), UsageError);
}

/// The predicate holds for 0, which pads the last tile. A stalled group's tile is counted again.
TEST_P(SelectRules, FlagsAndPredicatesAgreeWithALoop) {
  constexpr u64 n = 1003;
  const HostArray items = generate("uniform", ElementType::i32, n, 1);
  const HostArray marks(ElementType::u8, n);
  std::vector<std::string> evens;
  for (u64 index = 0; index < n; ++index) {
    marks.as<u8>()[index] = items.as<u32>()[index] % 2 == 0 ? 128 : 0;
    if (marks.as<u8>()[index] != 0) evens.push_back(items.at(index).text());
  }
  const DeviceArray flags(*device, marks);
  for (const auto& [algo, in_place] : {std::pair("single_pass", false),
                                       {"single_pass", true},
                                       {"three_phase", false},
                                       {"runs", true}}) {
    Select::Options options{
        ElementType::i32, n, {.wg = Extent{5}, .items = 4, .algo = algo}, in_place};
    options.has_flags = true;
    EXPECT_EQ(kept(options, items, {.stall_period = 3, .flags = *flags}), join(evens, " ")) << algo;
    EXPECT_THAT(refusal_of([&] { kept(options, items, {.flags = (*flags).slice(0, 7)}); }),
                testing::HasSubstr("'flags' holds 7"));
    options.has_flags = false;
    options.predicate = "x % 2 == 0";
    EXPECT_EQ(kept(options, items, {.stall_period = 3}), join(evens, " ")) << algo;
  }
}

TEST_P(SelectRules, InPlaceMeansExactlyInPlace) {
  Select select(*device, {.in_place = true});
  const Allocation scratch = device->allocate(select.scratch_bytes(3));
  const DeviceArray items(*device, "u32", "1 2 3 4");
  const DeviceArray count(*device, "u64", "0");
  EXPECT_THROW(select.enqueue((*items).slice(0, 3), (*items).slice(1, 3), *count, scratch.buffer(),
                              {{ElementType::u32, 9}}),
               UsageError);
}

INSTANTIATE_TEST_SUITE_P(Every, SelectRules, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

// The contracts' worked examples, and the cases that other libraries got wrong, on every device.

#include <fmt/core.h>

#include "tests/support/arrays.hpp"
#include "tests/support/on_device.hpp"

namespace lockstep {
namespace {

class Contract : public OnDevice {
 protected:
  std::string answer(const std::string& id, const std::string& in, const Values& values = {}) {
    return text_of(run(id, array_of(Case::parse(id)["type"], in), values));
  }
};

TEST_P(Contract, WgReduceGivesEachGroupItsOwnTotal) {
  EXPECT_EQ(answer("wg_reduce/type=i32/wg=3", "1 2 3 4 5"), "6 6 6 9 9");
}

TEST_P(Contract, WgReduceCountsEveryWorkItem) {
  for (const size_t wg : {1U, 7U, 33U, 48U, 65U, 130U}) {
    for (const char* algo : {"tree", "wave"}) {
      EXPECT_EQ(
          answer(fmt::format("wg_reduce/type=u32/wg={}/algo={}", wg, algo), repeated("1", wg)),
          repeated(std::to_string(wg), wg));
    }
  }
}

TEST_P(Contract, WgReduceFindsAMinimumInEverySlot) {
  constexpr size_t wg = 65;
  std::string groups;
  for (size_t slot = 0; slot < wg; ++slot) {
    groups += repeated("0", slot) + " -3 " + repeated("0", wg - slot - 1) + " ";
  }
  for (const std::string algo : {"tree", "wave", "atomic"}) {
    EXPECT_EQ(answer("wg_reduce/type=i32/op=min/wg=65/algo=" + algo, groups),
              repeated("-3", wg * wg));
  }
}

TEST_P(Contract, ReduceIgnoresNanUnlessAllAre) {
  EXPECT_EQ(answer("reduce/type=f32/op=max", "-inf"), "-inf");
  EXPECT_EQ(answer("reduce/type=f32/op=max", "nan"), "nan");
  EXPECT_EQ(answer("reduce/type=f32/op=max", "nan 1"), "1");
}

TEST_P(Contract, EmptyReduceGivesTheIdentity) {
  EXPECT_EQ(answer("reduce/type=f32/op=max", ""), "-inf");
  EXPECT_EQ(answer("reduce/type=i32/op=min", ""), "2147483647");
}

TEST_P(Contract, HalvesAreSummedInFloats) {
  EXPECT_EQ(answer("reduce/type=f16", "60000 60000 1"), "120001");
}

TEST_P(Contract, ScanTransformsThenAddsInitOnce) {
  EXPECT_EQ(answer("scan/type=i32/mode=exclusive/transform=square", "1 2 3",
                   {{"init", Scalar{ElementType::i32, 10}}}),
            "10 11 15");
}

TEST_P(Contract, ScanWidensBeforeItAdds) {
  EXPECT_EQ(answer("scan/type=u8", "200 100"), "200 300");
}

TEST_P(Contract, ExclusiveMinimumStartsAtInfinityButKeepsNan) {
  EXPECT_EQ(answer("scan/type=f32/op=min/mode=exclusive", "nan 2 1"), "inf nan 2");
}

TEST_P(Contract, AffineMapsApplyInOrder) {
  // 3x + 1, then 5x + 2, is 15x + 7.
  const auto map = [](u64 a, u64 b) { return std::to_string(a << 32U | b); };
  EXPECT_EQ(answer("scan/type=u64/op=affine", map(3, 1) + " " + map(5, 2)),
            map(3, 1) + " " + map(15, 7));
}

TEST_P(Contract, ExclusiveScanInPlaceCrossesTiles) {
  constexpr size_t n = 2 * 32 * 4 + 1;
  std::string counting = "0";
  for (size_t index = 1; index < n; ++index) counting += fmt::format(" {}", index);
  for (const std::string algo : {"three_phase", "single_pass"}) {
    EXPECT_EQ(
        answer("scan/type=u32/mode=exclusive/in_place=true/wg=32/items=4/stall=1/algo=" + algo,
               repeated("1", n)),
        counting);
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Contract, testing::ValuesIn(present_devices(true)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

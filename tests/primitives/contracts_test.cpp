// The contracts' worked examples, and the cases that other libraries got wrong, on every device.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/helpers/arrays.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

std::string counting(size_t first, size_t end) {
  std::string text = std::to_string(first);
  while (++first < end) text += fmt::format(" {}", first);
  return text;
}

class Contract : public OnDevice {
 protected:
  std::string answer(const std::string& id, const std::string& in, const Values& values = {}) {
    const HostArray out = run(id, array_of(Case::parse(id)["type"], in), values);
    // Arithmetic may give any NaN, and a sort must keep each as it is.
    return has_text(id, "sort") ? exact_text_of(out) : text_of(out);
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

/// Every item differs, so a tile that is read late, twice or in another's place shows.
TEST_P(Contract, ExclusiveScanCrossesTilesInPlaceAndWhenGroupsStall) {
  constexpr size_t n = 2 * 32 * 4 + 1;
  std::vector<std::string> sums;
  for (size_t index = 0; index < n; ++index)
    sums.push_back(std::to_string(index * (index + 1) / 2));
  for (const std::string plan :
       {"in_place=true/algo=three_phase", "in_place=true/algo=runs",
        "in_place=true/algo=single_pass", "in_place=false/algo=single_pass"}) {
    EXPECT_EQ(
        answer("scan/type=u32/mode=exclusive/wg=32/items=4/stall=1/" + plan, counting(1, n + 1)),
        join(sums, " "))
        << plan;
  }
}

TEST_P(Contract, BlockSortSortsEachTile) {
  for (const std::string algo : {"bitonic", "merge", "network"}) {
    EXPECT_EQ(answer("block_sort/type=i32/wg=2/items=2/algo=" + algo, "4 1 3 2 9 7"),
              "1 2 3 4 7 9");
  }
}

TEST_P(Contract, StableSortsKeepTiesAheadOfPadding) {
  for (const std::string algo : {"merge", "network"}) {
    const auto values_after = [&](const std::string& keys, const std::string& values) {
      return text_of(
          run_all(*device, "block_sort/type=u32/values=u32/stable=true/wg=64/items=1/algo=" + algo,
                  {{"in", array_of("u32", keys)}, {"values_in", array_of("u32", values)}})
              .at("values_out"));
    };
    EXPECT_EQ(values_after("4294967295 0 4294967295", "10 11 12"), "11 10 12");
    EXPECT_EQ(values_after(repeated("1", 32) + " " + repeated("0", 32), counting(0, 64)),
              counting(32, 64) + " " + counting(0, 32));
  }
}

TEST_P(Contract, APivotsEqualGoesRightAndNanGoesLast) {
  const HostArrays outputs =
      run_all(*device, "bucket_partition/type=f32/buckets=3",
              {{"in", array_of("f32", "5 1 -nan 2 4")}, {"pivots", array_of("f32", "2 5")}});
  EXPECT_EQ(text_of(outputs.at("starts")), "0 1 3 5");
  EXPECT_THAT(exact_text_of(outputs.at("out")),
              testing::MatchesRegex("1 (2 4|4 2) (5 -nan|-nan 5)"));
}

TEST_P(Contract, BucketSortUsesTotalOrder) {
  EXPECT_EQ(answer("bucket_sort/type=f32", "2.5 2.5 2.5"), "2.5 2.5 2.5");
  EXPECT_EQ(answer("bucket_sort/type=f32", "0 nan -inf 1e-45 -0 -nan -1"),
            "-nan -inf -1 -0 0 1e-45 nan");
}

TEST_P(Contract, BucketSortFindsAFewKeysAmongEqualOnes) {
  const std::string sevens = repeated("7", 10000);
  EXPECT_TRUE(answer("bucket_sort/type=f32", "8 " + sevens + " 6 " + sevens) ==
              "6 " + sevens + " " + sevens + " 8");
}

TEST_P(Contract, BwtPutsTheSentinelBelowEveryByte) {
  const auto transform = [&](const std::string& bytes) {
    const HostArray in = array_of("u8", bytes);
    const HostArrays outputs = run_all(
        *device, "bwt", {{"in", in}, {"sizes", array_of("u32", std::to_string(in.size()))}});
    return text_of(outputs.at("out")) + " at " + text_of(outputs.at("primary"));
  };
  EXPECT_EQ(transform("98 97 110 97 110 97"), "97 110 110 98 0 97 97 at 4");
  EXPECT_EQ(transform(""), "0 at 0");
  EXPECT_EQ(transform("0 1 0 0"), "0 0 1 0 0 at 3");
  EXPECT_TRUE(transform(repeated("7", 100000)) == repeated("7", 100000) + " 0 at 100000");
}

TEST_P(Contract, SelectCountsWhatDoesNotFit) {
  for (const std::string algo : {"three_phase", "single_pass"}) {
    const HostArrays outputs =
        run_all(*device, "select/type=f32/capacity=3/wg=2/items=1/algo=" + algo,
                {{"in", array_of("f32", "5 -0 -nan 3 1 -inf 2")}},
                {{"threshold", parse_scalar(ElementType::f32, "3")}});
    EXPECT_EQ(text_of(outputs.at("out")) + " of " + text_of(outputs.at("count")), "-0 1 -inf of 4");
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Contract, testing::ValuesIn(present_devices(true)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

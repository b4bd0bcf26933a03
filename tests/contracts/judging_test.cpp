// A contract's noise, its rule for tolerance, and the words for where the wrong items lie.

#include <cmath>

#include "contracts/noise.hpp"
#include "contracts/tolerance.hpp"
#include "contracts/wrong_region.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

Verdict judge_floats(const std::vector<float>& wanted, const std::vector<float>& given,
                     const std::vector<float>& before = {}) {
  Contract contract;
  contract.outputs = {{"y", "f32", {std::to_string(wanted.size())}}};
  const auto arrays = [](const std::vector<float>& items) {
    return HostArrays{{"y", HostArray::of<float>(ElementType::f32, items)}};
  };
  return judge_outputs(contract, {}, before.empty() ? HostArrays{} : arrays(before), arrays(wanted),
                       arrays(given));
}

TEST(Judging, TheToleranceScalesWithTheItemAndWithTheWholeOutput) {
  for (const float scale : {1e-30F, 1.0F, 1e30F}) {
    // The rms is 2.5, so the first item may be off by 5.5e-4, and the third by 2.5e-4.
    const std::vector wanted = {3 * scale, 4 * scale, 0.0F, 0.0F};
    const Verdict near = judge_floats(wanted, {3.0005F * scale, 4 * scale, 2e-4F * scale, 0});
    EXPECT_FALSE(near.difference);
    EXPECT_NEAR(near.metrics.at("error_bound_share"), 5 / 5.5, 0.01);
    EXPECT_TRUE(judge_floats(wanted, {3.0006F * scale, 4 * scale, 0, 0}).difference);
    EXPECT_TRUE(judge_floats(wanted, {3 * scale, 4 * scale, 3e-4F * scale, 0}).difference);
    EXPECT_EQ(judge_floats(wanted, {0, 0, 0, 0}).difference.value().count, 2U);
  }
}

TEST(Judging, NanAndInfinitiesMatchInKindAndLoosenNothing) {
  const std::vector wanted = {NAN, INFINITY, -INFINITY, 1.0F};
  EXPECT_FALSE(judge_floats(wanted, {-NAN, INFINITY, -INFINITY, 1}).difference);
  for (size_t at = 0; at < wanted.size(); ++at) {
    for (const float other : {NAN, INFINITY, -INFINITY, 1.001F}) {
      std::vector given = wanted;
      given[at] = other;
      const bool is_same = other == wanted[at] || (std::isnan(other) && at == 0);
      EXPECT_EQ(judge_floats(wanted, given).difference.has_value(), !is_same) << at << " " << other;
    }
  }
}

TEST(Judging, OnlyASmallErrorOnALongInputMayBeRounding) {
  const auto may_be_rounding = [](const char* length, float given) {
    Contract contract;
    contract.inputs = {{"x", "f32", {length}}};
    contract.outputs = {{"y", "f32", {}}};
    const auto arrays = [](float item) {
      return HostArrays{{"y", HostArray::of<float>(ElementType::f32, {&item, 1})}};
    };
    return judge_outputs(contract, {}, {}, arrays(1), arrays(given)).metrics.at(rounding_metric) <=
           1;
  };
  EXPECT_TRUE(may_be_rounding("2^22", 1.001F));
  EXPECT_FALSE(may_be_rounding("2^22", 1.01F));
  EXPECT_FALSE(may_be_rounding("1000", 1.001F));
}

TEST(Judging, ZerosOrAnUnchangedInputTellNothing) {
  EXPECT_FALSE(judge_floats({0, 0}, {0, 0}).is_telling);
  EXPECT_FALSE(judge_floats({1, 2}, {1, 2}, {1, 2.00001F}).is_telling);
  EXPECT_TRUE(judge_floats({1, 2}, {1, 2}, {1, 3}).is_telling);
}

TEST(Judging, TheWrongItemsRegionIsNamed) {
  const auto region_where = [](const auto& is_wrong) {
    WrongRegion region({4, 20}, {"rows", "cols"});
    for (u64 index = 0; index < 80; ++index) {
      if (is_wrong(index / 20, index % 20)) region.add(index);
    }
    return region.text();
  };
  EXPECT_EQ(region_where([](u64, u64 col) { return col >= 12; }),
            "the last 8 columns of every row");
  EXPECT_EQ(region_where([](u64 row, u64) { return row == 0; }), "every column of the first row");
  EXPECT_EQ(region_where([](u64 row, u64 col) { return row == 2 && col % 8 == 1; }),
            "columns 1, 9 and so on to 17 of row 2");
  EXPECT_EQ(region_where([](u64 row, u64 col) { return col == row + 5; }),
            "within columns 5 to 8 of every row");
  EXPECT_EQ(WrongRegion({2, 3, 1000}, {"a", "b", "c"}).coordinates_of(5999), "1, 2, 999");
}

TEST(Judging, NoiseStaysInItsRangeAndReachesItsEnds) {
  for (const std::string type : {"i8", "u64", "f16", "bf16", "f32", "f64"}) {
    const ContractBuffer buffer{"x", type, {"500"}, {{0.1L, 9.999L}}};
    for (const Noise kind : {Noise::uniform, Noise::with_ends, Noise::low, Noise::high}) {
      const HostArray items = make_noise(buffer, {}, kind, 7);
      std::set<long double> values;
      for (u64 index = 0; index < items.size(); ++index) values.insert(items.at(index).number());
      EXPECT_GE(*values.begin(), 0.1L) << type;
      EXPECT_LE(*values.rbegin(), 9.999L) << type;
      if (kind != Noise::with_ends) continue;
      EXPECT_LE(*values.begin(), is_float(items.type()) ? 0.101L : 1) << type;
      EXPECT_GE(*values.rbegin(), is_float(items.type()) ? 9.93L : 9) << type;
    }
  }
}

TEST(Judging, Bf16RoundsToTheNearestAndTiesToEven) {
  for (u32 bits = 0; bits < 0x7f7f; ++bits) {
    const double low = BFloat16{static_cast<u16>(bits)}.value();
    const double middle = (low + BFloat16{static_cast<u16>(bits + 1)}.value()) / 2;
    ASSERT_EQ(BFloat16::from(-low).bits, bits + 0x8000);
    ASSERT_EQ(BFloat16::from(middle).bits, bits + bits % 2);
    ASSERT_EQ(BFloat16::from(std::nextafter(middle, HUGE_VAL)).bits, bits + 1);
  }
  EXPECT_EQ(BFloat16::from(1e39).value(), INFINITY);
  EXPECT_TRUE(std::isnan(BFloat16::from(NAN).value()));
}

}  // namespace
}  // namespace lockstep

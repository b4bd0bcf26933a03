// The checks and the generated data: a check must be able to fail, and data must let it.

#include <gtest/gtest.h>

#include <cmath>

#include "reference/reduce.hpp"
#include "reference/wg_reduce.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/fold_data.hpp"
#include "suites/kit/parallel_reference.hpp"
#include "suites/kit/sort_check.hpp"
#include "suites/kit/sum_check.hpp"
#include "tests/helpers/arrays.hpp"

namespace lockstep {
namespace {

using Type = ElementType;
const Algebra float_sum{Type::f32, Type::f32};
constexpr u64 several_chunks = 2 * chunk_items + 77;

bool are_equal(const std::string& expected, const std::string& actual, const Layout& layout = {}) {
  const Trial trial{{}, {}, {{"out", array_of("f32", expected)}}, {}};
  return !check_arithmetic(trial, {{"out", array_of("f32", actual)}}, layout).difference;
}

TEST(Equivalence, NansAndZerosAreAlikeAndNothingElseIs) {
  EXPECT_TRUE(are_equal("nan 0", "-nan -0"));
  EXPECT_FALSE(are_equal("nan", "inf"));
  EXPECT_FALSE(are_equal("1", "1.0000001"));
  EXPECT_FALSE(are_equal("1e-40", "0"));
  EXPECT_TRUE(are_equal("1e-40", "0", {.flushes_denormals = {Type::f32}}));
  EXPECT_TRUE(compare_bits("out", array_of("f32", "0"), array_of("f32", "-0")));
}

TEST(Equivalence, TheFirstDifferenceIsReportedAndAllAreCounted) {
  const HostArray expected = generate("uniform", Type::u32, several_chunks, 1);
  const HostArray actual = generate("uniform", Type::u32, several_chunks, 1);
  for (const u64 index : {several_chunks - 1, chunk_items + 5, chunk_items + 9})
    ++actual.as<u32>()[index];
  const Difference difference = compare_bits("out", expected, actual).value_or(Difference{});
  EXPECT_EQ(difference.index, chunk_items + 5);
  EXPECT_EQ(difference.count, 3U);
}

TEST(ParallelReference, EqualsTheReference) {
  const std::vector<Algebra> algebras = {{Type::u64, Type::u64, Op::affine},
                                         {Type::u8, Type::u32, Op::add, Transform::square},
                                         {Type::f32, Type::f64, Op::min, Transform::negate},
                                         {Type::i32, Type::i32, Op::bit_xor}};
  for (const Algebra& algebra : algebras) {
    const HostArray in = generate_operands(algebra, "uniform", several_chunks, 2);
    for (const auto mode : {ScanMode::inclusive, ScanMode::exclusive}) {
      for (const auto init : {std::optional<Scalar>(), fit_scalar(algebra.acc, 3)}) {
        const reference::ScanRule rule{algebra.op, algebra.transform, mode, init};
        const HostArray serial(algebra.acc, in.size());
        reference::scan(rule, in, serial);
        EXPECT_FALSE(compare_bits("out", serial, expected_scan(rule, in, algebra.acc)));
      }
    }
  }
  const HostArray in = generate("uniform", Type::i64, several_chunks, 3);
  const HostArray serial(Type::i64, in.size());
  for (const Op op : {Op::add, Op::min, Op::max}) {
    EXPECT_EQ(expected_reduce(op, in).at(0), reference::reduce(op, in));
    reference::wg_reduce(op, 130, in, serial);
    EXPECT_FALSE(compare_bits("out", serial, expected_wg_reduce(op, 130, in)));
  }
}

TEST(SumCheck, TheBoundIsDepthTimesRoundoffTimesMagnitude) {
  // The magnitudes add up to 2^24, so each addition may be off by 1.
  const HostArray in = array_of("f32", "8388608 -4194304 -4194304 0");
  const auto check = [&](const char* out, u64 depth) {
    return check_total(float_sum, in, array_of("f32", out), {.addition_depth = depth});
  };
  EXPECT_EQ(check("1", 2).metrics[error_share_metric], 0.5);
  EXPECT_FALSE(check("-2", 2).difference);
  EXPECT_TRUE(check("2.01", 2).difference);
  EXPECT_TRUE(check("3.01", 1000).difference) << "four items have only three additions";
  EXPECT_TRUE(check("nan", 2).difference);
  EXPECT_TRUE(check("inf", 2).difference);
}

TEST(SumCheck, InfinitiesMustBeWhereTheReferenceHasThem) {
  const auto passes = [](const char* out) {
    return !check_prefix_sums(float_sum, ScanMode::inclusive, {}, array_of("f32", "1 inf -inf"),
                              array_of("f32", out), {})
                .difference;
  };
  EXPECT_TRUE(passes("1 inf nan"));
  EXPECT_FALSE(passes("1 nan nan"));
  EXPECT_FALSE(passes("1 inf inf"));
  EXPECT_FALSE(passes("1 inf 0"));
}

TEST(SumCheck, OneWrongItemIsFoundInAnyChunk) {
  const HostArray in = generate("uniform", Type::f32, several_chunks, 4);
  const Layout layout{.wg = 100, .addition_depth = 1};
  const HostArray sums(Type::f32, in.size());
  const HostArray groups(Type::f32, in.size());
  reference::scan({}, in, sums);
  reference::wg_reduce(Op::add, layout.wg, in, groups);
  const auto wrong_sum = [&] {
    return check_prefix_sums(float_sum, ScanMode::inclusive, {}, in, sums, layout).difference;
  };
  EXPECT_FALSE(wrong_sum());
  EXPECT_FALSE(check_group_sums(float_sum, in, groups, layout).difference);
  constexpr u64 index = several_chunks - 3;
  sums.as<float>()[index] += 0.1F;
  groups.as<float>()[index] += 0.001F;
  EXPECT_EQ(wrong_sum().value_or(Difference{}).index, index);
  EXPECT_EQ(check_group_sums(float_sum, in, groups, layout).difference.value_or(Difference{}).index,
            index);
}

TEST(ParallelReference, SortsLikeTheReference) {
  for (const Type type : {Type::f32, Type::i32, Type::u64, Type::f64}) {
    const HostArray in = generate("extremes", type, 100003, 6);
    const HostArray serial(type, in.size());
    reference::sort(in, serial);
    EXPECT_FALSE(compare_bits("out", serial, sorted_copy(in))) << name_of(type);
  }
}

TEST(SortCheck, TiesAreFreeOnlyWithinTheirRunAndTile) {
  const HostArrays expected = {{"out", array_of("u32", "1 257 2 2 2")},
                               {"values_out", array_of("u32", "0 1 2 3 4")}};
  const auto passes = [&](const char* keys, const char* values) {
    return !check_unstable(
                reference::SortOrder::low_byte, 4, expected,
                {{"out", array_of("u32", keys)}, {"values_out", array_of("u32", values)}})
                .difference;
  };
  EXPECT_TRUE(passes("257 1 2 2 2", "1 0 3 2 4"));
  EXPECT_FALSE(passes("257 1 2 2 2", "0 1 2 3 4"));
  EXPECT_FALSE(passes("1 1 2 2 2", "0 0 2 3 4"));
  EXPECT_FALSE(passes("1 2 257 2 2", "0 2 1 3 4"));
  EXPECT_FALSE(passes("1 257 2 2 2", "0 1 2 4 3"));
}

TEST(SortCheck, BucketsHoldTheInputAndNothingElse) {
  const auto passes = [](const char* starts, const char* out) {
    return !check_buckets(array_of("f32", "1 2 4 5"), array_of("f32", "2 5"),
                          array_of("u64", starts), array_of("f32", out))
                .difference;
  };
  EXPECT_TRUE(passes("0 1 3 4", "1 4 2 5"));
  EXPECT_FALSE(passes("0 2 3 4", "1 2 4 5"));
  EXPECT_FALSE(passes("0 1 3 4", "1 4 4 5"));
  EXPECT_FALSE(passes("0 1 3 3", "1 2 4 5"));
  EXPECT_FALSE(passes("0 9 3 4", "1 2 4 5"));
}

TEST(Data, IsTheSameOnEveryMachine) {
  // The first outputs of SplitMix64 from state 0, as its authors published them.
  EXPECT_EQ(generate("uniform", Type::u64, 2, 0).as<u64>()[0], 0xe220a8397b1dcdafU);
  EXPECT_EQ(generate("uniform", Type::u64, 2, 0).as<u64>()[1], 0x6e789e6aa1b965f4U);
}

TEST(Data, EachKindIsWhatItsNameSays) {
  for (const Type type : {Type::i8, Type::u32, Type::i64, Type::f16, Type::f64}) {
    const HostArray sorted = generate("sorted", type, 999, 5);
    const HostArray reversed = generate("reversed", type, 999, 5);
    const HostArray equal = generate("equal", type, 999, 5);
    for (u64 index = 1; index < sorted.size(); ++index) {
      ASSERT_LE(sorted.at(index - 1).number(), sorted.at(index).number());
      ASSERT_GE(reversed.at(index - 1).number(), reversed.at(index).number());
      ASSERT_EQ(equal.at(index), equal.at(0));
    }
    EXPECT_NE(equal.at(0).number(), 0);
    EXPECT_LT(sorted.at(0).number(), sorted.at(998).number());
  }
  const auto extremes = split_words(text_of(generate("extremes", Type::f32, 999, 5)));
  for (const char* value : {"nan", "inf", "-inf", "0", "-0", "1e-45", "3.4028235e+38"}) {
    EXPECT_TRUE(contains(extremes, value)) << value;
  }
}

TEST(Data, ExactSumsStayRepresentableAndNonZero) {
  for (u64 seed = 0; seed < 200; ++seed) {
    EXPECT_NE(reference::reduce(Op::add, exactly_summable(float_sum, 2 + seed % 5, seed)).number(),
              0);
  }
  const Algebra squares{Type::f32, Type::f32, Op::add, Transform::square};
  const HostArray sparse = exactly_summable(squares, 1 << 22, 1);
  double total = 0;
  for (const float item : sparse.as<float>()) total += item * item;
  EXPECT_LT(total, 1 << 24);
  EXPECT_GT(total, 1 << 20);
}

TEST(Half, EveryValueSurvivesARoundTripAndTiesGoToEven) {
  for (u32 bits = 0; bits <= 0xffff; ++bits) {
    const float value = Half{static_cast<u16>(bits)}.value();
    ASSERT_TRUE(std::isnan(value) || Half::from(value).bits == bits) << bits;
  }
  EXPECT_EQ(Half::from(2049).value(), 2048);
  EXPECT_EQ(Half::from(2051).value(), 2052);
  EXPECT_TRUE(std::isinf(Half::from(65520).value()));
}

}  // namespace
}  // namespace lockstep

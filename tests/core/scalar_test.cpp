#include "core/scalar.hpp"

#include <gtest/gtest.h>

namespace lockstep {
namespace {

TEST(ScalarOf, ConvertsANumber) {
  EXPECT_EQ(Scalar::of(ElementType::f32, 0.5).text(), "0.5");
  EXPECT_EQ(Scalar::of(ElementType::f64, 0.5F).text(), "0.5");
  EXPECT_EQ(Scalar::of(ElementType::f16, 0.5).bits, 0x3800U);
  EXPECT_EQ(Scalar::of(ElementType::f32, 3).text(), "3");
  EXPECT_EQ(Scalar::of(ElementType::f32, 100U).text(), "100");
  EXPECT_EQ(Scalar::of(ElementType::f64, size_t{100}).text(), "100");
  EXPECT_EQ(Scalar::of(ElementType::i64, -1).text(), "-1");
  EXPECT_EQ(Scalar::of(ElementType::i8, -1).bits, 0xffU);
  EXPECT_EQ(Scalar::of(ElementType::u32, 7.0).bits, 7U);
}

TEST(ScalarOf, RefusesWhatDoesNotFit) {
  EXPECT_THROW(Scalar::of(ElementType::u8, 256), UsageError);
  EXPECT_THROW(Scalar::of(ElementType::u32, -1), UsageError);
  EXPECT_THROW(Scalar::of(ElementType::u32, u64{1} << 32U), UsageError);
  EXPECT_THROW(Scalar::of(ElementType::i32, 0.5), UsageError);
  EXPECT_THROW(Scalar::of(ElementType::f32, 1e300), UsageError);
}

TEST(ScalarOf, TakesBitsOnlyWhenToldTo) {
  EXPECT_EQ(Scalar::from_bits(ElementType::f32, 0x3f000000).text(), "0.5");
  EXPECT_EQ(Scalar::from_bits(ElementType::f16, 0x3800).text(), "0.5");
  EXPECT_EQ(Scalar::from_bits(ElementType::i32, 0xffffffff).text(), "-1");
  EXPECT_THROW(Scalar::from_bits(ElementType::u8, 256), UsageError);
  EXPECT_EQ(Scalar::of(ElementType::f32, std::bit_cast<float>(0x7fa00001U)).bits, 0x7fa00001U);
}

}  // namespace
}  // namespace lockstep

#include "primitives/bwt/inverse_bwt.hpp"

#include <gmock/gmock.h>

#include "reference/bwt.hpp"
#include "support/random.hpp"
#include "tests/helpers/device_array.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

class InversePlan : public OnDevice {
 protected:
  /// The output, which began as 7s, and then any refusal.
  std::string undone(InverseBwt& inverse, const HostArray& in, const std::string& sizes,
                     const std::string& primary) {
    const u64 buffers = split_words(sizes).size();
    const u64 stride = in.size() / buffers;
    const Allocation scratch = device->allocate(inverse.scratch_bytes());
    const DeviceArray bytes(*device, in);
    const DeviceArray out(*device, "u8", repeated("7", buffers * (stride - 1)));
    const DeviceArray lengths(*device, "u32", sizes);
    const DeviceArray rows(*device, "u32", primary);
    const std::string refusal = refusal_of([&] {
      inverse.enqueue({*bytes, stride, *lengths, *out, stride - 1, *rows}, scratch.buffer());
    });
    return out.text() + refusal;
  }
};

TEST_P(InversePlan, ABadBufferIsNamedAndNothingIsWritten) {
  InverseBwt inverse(*device, {.largest_buffer = 6, .batch = 2});
  // "banana", with a as 1, b as 2 and n as 3.
  const HostArray in = array_of("u8", repeated("1 3 3 2 0 1 1", 2));
  const std::string untouched = repeated("7", 12);
  EXPECT_EQ(undone(inverse, in, "6 6", "4 4"), repeated("2 1 3 1 3 1", 2));
  EXPECT_EQ(
      undone(inverse, in, "6 6", "4 7"),
      untouched + "the primary index 7 is out of range: buffer 1 has 7 bytes, so it is at most 6");
  EXPECT_EQ(
      undone(inverse, in, "6 6", "4 3"),
      untouched + "the 7 bytes of buffer 1, with primary index 3, are no transform of anything");
  EXPECT_EQ(undone(inverse, in, "4294967295 6", "4 4"),
            untouched + "buffer 0 has a size of 4294967295, and this batch has room for 6 bytes");
}

/// Swapping two bytes of a transform leaves one walk or several, and only the first is a transform.
TEST_P(InversePlan, DamagedTransformsGetTheReferencesVerdict) {
  constexpr u64 n = 300;
  InverseBwt inverse(*device, {.largest_buffer = n});
  Random random(1);
  int refused = 0;
  constexpr int rounds = 40;
  for (int round = 0; round < rounds; ++round) {
    const HostArray text(ElementType::u8, n);
    for (u8& byte : text.as<u8>()) byte = static_cast<u8>(random.below(3));
    const HostArray in(ElementType::u8, n + 1);
    const u32 primary = reference::bwt(text.as<u8>(), in.as<u8>());
    const u64 at = random.below(n);
    std::swap(in.as<u8>()[at], in.as<u8>()[at + 1]);
    const bool is_sound = reference::inverse_bwt(in.as<u8>(), primary, text.as<u8>());
    refused += is_sound ? 0 : 1;
    EXPECT_EQ(undone(inverse, in, std::to_string(n), std::to_string(primary)),
              is_sound ? text_of(text) : repeated("7", n) + inverse_fault(0, n, primary));
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(0), testing::Lt(rounds)));
}

/// Prepared for 2^24 bytes or more, a link has no room for its byte.
TEST_P(InversePlan, LinksWithoutBytesGiveTheSame) {
  if (device->info().kind == DeviceKind::checker)
    GTEST_SKIP() << "its launches are sized for the largest buffer";
  InverseBwt inverse(*device, {.largest_buffer = 1 << 24});
  EXPECT_EQ(undone(inverse, array_of("u8", "1 3 3 2 0 1 1"), "6", "4"), "2 1 3 1 3 1");
}

INSTANTIATE_TEST_SUITE_P(Every, InversePlan, testing::ValuesIn(present_devices(false)),
                         device_test_name);

}  // namespace
}  // namespace lockstep

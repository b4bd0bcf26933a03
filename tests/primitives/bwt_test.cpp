// The Burrows-Wheeler transform: its reference, its linear check, its limits and users' files.

#include "primitives/bwt/bwt.hpp"

#include <divsufsort.h>
#include <fmt/format.h>

#include "reference/bwt.hpp"
#include "suites/kit/byte_data.hpp"
#include "support/random.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/on_device.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using Bytes = std::vector<u8>;

TEST(BwtReference, AgreesWithLibdivsufsortAndInverts) {
  Random random(1);
  for (const std::string& kind : byte_kinds()) {
    for (const u64 size :
         {u64{1}, u64{7}, u64{8}, 9 + random.below(50), 1000 + random.below(9000)}) {
      Bytes in(size);
      generate_bytes(kind, size, in);
      Bytes out(size + 1);
      const u32 primary = reference::bwt(in, out);
      Bytes expected(size);
      ASSERT_EQ(primary, divbwt(in.data(), expected.data(), nullptr, static_cast<saidx_t>(size)));
      expected.insert(expected.begin() + primary, 0);
      EXPECT_TRUE(out == expected) << kind << " " << size;
      EXPECT_TRUE(reference::inverts_to(out, primary, in)) << kind << " " << size;
    }
  }
}

/// Every output and primary index, for every input of five bytes that are 0 or 1.
TEST(BwtReference, OnlyTheTransformInverts) {
  const auto bits = [](u32 pattern, u32 count) {
    Bytes bytes;
    for (u32 bit = 0; bit < count; ++bit) bytes.push_back(pattern >> bit & 1U);
    return bytes;
  };
  for (u32 pattern = 0; pattern < 32; ++pattern) {
    Bytes right(6);
    const u32 primary = reference::bwt(bits(pattern, 5), right);
    for (u32 guess = 0; guess < 64 * 7; ++guess) {
      ASSERT_EQ(reference::inverts_to(bits(guess, 6), guess / 64, bits(pattern, 5)),
                bits(guess, 6) == right && guess / 64 == primary);
    }
  }
}

TEST(ByteData, AFibonacciWordIsOne) {
  Bytes word(13);
  generate_bytes("fibonacci", 0, word);
  std::string letters;
  for (const u8 byte : word) letters += byte == word[0] ? 'a' : 'b';
  EXPECT_EQ(letters, "abaababaabaab");
}

using BwtPlan = OnDevice;

TEST_P(BwtPlan, ASizeBeyondItsRoomIsRefused) {
  EXPECT_THROW(Bwt(*device, {.largest_buffer = Bwt::most_bytes + 1}), UsageError);
  for (const char* sizes : {"3 5", "4294967295 1"}) {
    EXPECT_THROW(
        run_all(*device, "bwt/n=4/batch=2",
                {{"in", array_of("u8", repeated("1", 8))}, {"sizes", array_of("u32", sizes)}}),
        UsageError);
  }
}

/// Each buffer is one long group. Neighbours whose groups begin at the same place in their windows
/// get equal words, so a tile across both looks from its ends as if it lay inside one.
TEST_P(BwtPlan, LongGroupsWithEqualWordsStayApart) {
  constexpr u64 buffers = 48;
  constexpr u32 largest = 58;
  const HostArray sizes(ElementType::u32, buffers);
  // On the simulator, groups of about two windows.
  for (u32 buffer = 0; buffer < buffers; ++buffer) sizes.as<u32>()[buffer] = largest - buffer % 7;
  const HostArrays outputs =
      run_all(*device, fmt::format("bwt/n={}/batch={}", largest, buffers),
              {{"in", array_of("u8", repeated("1", largest * buffers))}, {"sizes", sizes}});
  EXPECT_EQ(text_of(outputs.at("primary")), text_of(sizes));
  for (u64 buffer = 0; buffer < buffers; ++buffer) {
    const u32 size = sizes.as<u32>()[buffer];
    EXPECT_EQ(text_of(outputs.at("out").slice(buffer * (largest + 1), size + 1)),
              repeated("1", size) + " 0");
  }
}

TEST_P(BwtPlan, ScratchIsUnder28BytesAByteAndFitsTheDevice) {
  const Bwt huge(*device, {.largest_buffer = 147253, .batch = 1 << 20});
  EXPECT_LT(huge.scratch_bytes(), device->info().max_buffer_bytes);
  // A checker's tiles are tiny on purpose, and their lists are large.
  if (device->info().kind == DeviceKind::checker) return;
  EXPECT_LT(Bwt(*device, {.largest_buffer = 147253, .batch = 64}).scratch_bytes(),
            28U * 147253 * 64);
}

INSTANTIATE_TEST_SUITE_P(Every, BwtPlan, testing::ValuesIn(present_devices(false)),
                         device_test_name);

using UsersFile = Workspace;

TEST_F(UsersFile, ApplyTransformsBytesWhateverTheFileIsCalled) {
  write("in.txt", "banana");
  EXPECT_THAT(lockstep("apply bwt --input in.txt --output out.bin -d cpu"),
              HasSubstr("primary index: 4\n"));
  EXPECT_EQ(read_file(path("out.bin")), std::string("annb\0aa", 7));
  write("empty", "");
  EXPECT_THAT(lockstep("apply bwt --input empty --output out.bin -d hip:sim32"),
              HasSubstr("primary index: 0\n"));
  EXPECT_EQ(read_file(path("out.bin")), std::string(1, '\0'));
  fs::resize_file(path("empty"), u64{1} << 36U);
  EXPECT_THAT(lockstep("apply bwt --input empty --output out.bin", 2),
              HasSubstr("the limit of bwt is 67108863"));
}

TEST_F(UsersFile, RunCutsItIntoBuffers) {
  write("in.csv", "a rose is a rose is a rose");
  lockstep("run bwt --profile bench --input in.csv -d cpu -a n=10,100 -a impl=divsufsort");
  const Report cut = report();
  ASSERT_EQ(cut.cases.size(), 2U);
  EXPECT_EQ(cut.cases[0].axis("batch") + cut.cases[1].axis("batch"), "31");
  const Timing time = cut.cases[0].time.value_or(Timing{});
  EXPECT_NEAR(time.items_per_second * time.median_ns / 1e9, 26, 1e-9);
}

TEST_F(UsersFile, ApplyTakesSelectQueueAndPipeline) {
  write("in.txt", "5\n1\n7\n2\n");
  EXPECT_THAT(
      lockstep("apply select --input in.txt --output out.txt -d cpu -a threshold=6 -a capacity=2"),
      HasSubstr("matches: 3\n"));
  EXPECT_EQ(read_file(path("out.txt")), "5\n1\n");
  write("digests", std::string(32, '\0') + std::string(32, '\xff') + std::string(32, '\1'));
  EXPECT_THAT(lockstep("apply queue --input digests --output out.txt -d cpu"),
              HasSubstr("dropped: 0\n"));
  EXPECT_EQ(read_file(path("out.txt")), "0\n2\n");
  const std::string pipeline =
      "apply pipeline --input in.txt --output out.txt -d cpu -a size_bits=2 -a match=1";
  EXPECT_THAT(lockstep(pipeline, 2), HasSubstr("ids must ascend, but 1 follows 5"));
  write("in.txt", "1\n5\n");
  lockstep(pipeline);
  EXPECT_EQ(read_file(path("out.txt")), "1\n5\n");
}

TEST_F(UsersFile, AStridedKernelWithoutAPrimaryIndexIsChecked) {
  copy("examples/strided_bwt.cl");
  lockstep("run -d opencl:portable --no-time -a n=0,33 -a data=text --kernel " +
           copy("examples/strided_bwt.json"));
  EXPECT_THAT(report().cases.at(0).id, HasSubstr("/lead=128/stride=256/out_stride=2048/"));
}

}  // namespace
}  // namespace lockstep

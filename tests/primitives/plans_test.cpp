// The launch plans as a library: stalls, launch limits, custom operators and callers' queues.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "primitives/bucket_sort/bucket_sort.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/select/select.hpp"
#include "reference/reduce.hpp"
#include "reference/scan.hpp"
#include "reference/select.hpp"
#include "reference/sort.hpp"
#include "reference/wg_reduce.hpp"
#include "suites/kit/fold_data.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/on_device.hpp"

namespace lockstep {
namespace {

using Plans = OnDevice;
constexpr ElementType word = ElementType::u64;

HostArray affine_maps(u64 n) {
  return generate_operands({word, word, Op::affine}, "uniform", n, 1);
}

std::string scanned(Op op, const HostArray& in) {
  const HostArray out(in.type(), in.size());
  reference::scan({op}, in, out);
  return text_of(out);
}

TEST_P(Plans, SinglePassEndsWhenGroupsStall) {
  const HostArray in = affine_maps(20011);
  for (const int period : {1, 2, 7, 50}) {
    const auto id =
        fmt::format("scan/type=u64/op=affine/algo=single_pass/wg=48/items=2/stall={}", period);
    EXPECT_TRUE(text_of(run(id, in)) == scanned(Op::affine, in)) << id;
  }
}

TEST_P(Plans, SinglePassInPlaceEndsWhenGroupsStall) {
  const HostArray in = affine_maps(3001);
  for (const int period : {0, 1, 7}) {
    const auto id = fmt::format(
        "scan/type=u64/op=affine/algo=single_pass/wg=48/items=2/in_place=true/stall={}", period);
    EXPECT_TRUE(text_of(run(id, in)) == scanned(Op::affine, in)) << id;
  }
}

TEST_P(Plans, WorkIsSplitUnderTheLaunchLimit) {
  const auto limited = open({.build_options = "", .max_launch_items = 100});
  const HostArray in = affine_maps(3001);
  const auto answer = [&](const std::string& id) {
    return text_of(run_all(*limited, id, {{"in", in}}).at("out"));
  };
  for (const std::string algo : {"single_pass", "three_phase", "runs"}) {
    EXPECT_TRUE(answer("scan/type=u64/op=affine/wg=48/items=2/algo=" + algo) ==
                scanned(Op::affine, in));
  }
  EXPECT_EQ(answer("reduce/type=u64/wg=48/items=2"), reference::reduce(Op::add, in).text());
  const HostArray totals(word, in.size());
  reference::wg_reduce(Op::add, 48, in, totals);
  EXPECT_TRUE(answer("wg_reduce/type=u64/wg=48") == text_of(totals));
}

TEST_P(Plans, SortsAreSplitUnderTheLaunchLimit) {
  const auto limited = open({.build_options = "", .max_launch_items = 100});
  const HostArray in = generate("skewed", ElementType::f32, 20011, 1);
  const HostArray sorted(in.type(), in.size());
  reference::sort(in, sorted);
  for (const std::string algo : {"staged", "runs"}) {
    EXPECT_TRUE(
        text_of(run_all(*limited, "bucket_sort/type=f32/algo=" + algo, {{"in", in}}).at("out")) ==
        text_of(sorted));
  }
}

/// Prepared for 2^32 items or more, the scatter's positions are 64-bit.
TEST_P(Plans, ASortPreparedForHugeSizesIsRightAndNeedsLittleScratch) {
  BucketSort sort(*device,
                  {.type = word, .most_items = u64{1} << 33U, .shape = {.algo = "staged"}});
  const HostArray in = generate("uniform", word, 5003, 1);
  const Allocation keys = device->allocate(in.bytes().size());
  const Allocation results = device->allocate(keys.bytes);
  const Allocation scratch = device->allocate(sort.scratch_bytes(in.size()));
  device->write(keys.buffer(word), in.bytes());
  sort.enqueue(keys.buffer(word), results.buffer(word), scratch.buffer());
  const HostArray out(word, in.size());
  device->read(results.buffer(word), out.bytes());
  std::sort(in.as<u64>().begin(), in.as<u64>().end());
  EXPECT_TRUE(text_of(out) == text_of(in));
  // A checker's tiles are tiny on purpose, and their lists are large.
  if (device->info().kind == DeviceKind::checker) return;
  EXPECT_LT(sort.scratch_bytes(1 << 28), (u64{8} << 28U) * 5 / 2);
}

/// Prepared for 2^32 items or more, its counts are 64-bit.
TEST_P(Plans, ASelectPreparedForHugeSizesIsRight) {
  const HostArray in = generate("digits", word, 5003, 1);
  const HostArray expected(word, in.size());
  const u64 matches = reference::select(in, {word, 4}, expected);
  const Allocation items = device->allocate(in.bytes().size());
  const Allocation kept = device->allocate(matches * sizeof(u64));
  const Allocation count = device->allocate(sizeof(u64));
  device->write(items.buffer(word), in.bytes());
  Select select(*device,
                {word, u64{1} << 33U, {.wg = Extent{24}, .items = 2, .algo = "single_pass"}});
  const Allocation scratch = device->allocate(select.scratch_bytes(in.size()));
  select.enqueue(items.buffer(word), kept.buffer(word), count.buffer(word), scratch.buffer(),
                 {{word, 4}, 3});
  const HostArray out(word, matches);
  device->read(kept.buffer(word), out.bytes());
  EXPECT_EQ(read_value<u64>(*device, count.buffer(word)), matches);
  EXPECT_TRUE(text_of(out) == text_of(expected.slice(0, matches)));
}

TEST_P(Plans, EmptyAndOversizedLaunchesAreRefused) {
  const auto limited = open({.build_options = "", .max_launch_items = 100});
  const auto kernel = limited->build({shape_parameters({}) + "#define ROWS 1\n", {"memory"}})
                          ->kernel("touch_words");
  // A driver would refuse these too, for their missing arguments, so the cause is what counts.
  EXPECT_THAT(
      [&] {
        limited->launch(*kernel, {{0}, {1}}, {});
      },
      testing::ThrowsMessage<Error>("the launch of touch_words is empty"));
  EXPECT_THAT(
      [&] {
        limited->launch(*kernel, {{101}, {1}}, {});
      },
      testing::ThrowsMessage<Error>(testing::EndsWith("exceed one launch's 100 work-items")));
}

/// Each operand is a range of indices, first and past the last. Two that do not meet give a flag,
/// which spreads, so a result is right only if the operator saw nothing that it was not given.
TEST_P(Plans, ACustomOperatorSeesOnlyRealOperands) {
  const CustomOperator join_ranges{
      "a == 0 ? b : b == 0 ? a : (u32)a == (u32)(b >> 32) && b != ~(u64)0 ? "
      "(a >> 32 << 32 | (u32)b) : ~(u64)0",
      {word, 0}};
  constexpr u64 n = 1013;
  const HostArray in(word, n);
  for (u64 index = 0; index < n; ++index) in.set(index, {word, (index + 1) << 32U | (index + 2)});
  const Allocation items = device->allocate(n * sizeof(u64));
  const Allocation results = device->allocate(n * sizeof(u64));
  device->write(items.buffer(word), in.bytes());

  for (const std::string algo : {"single_pass", "three_phase", "runs"}) {
    Scan scan(*device, {.algebra = {word, word, Op::add, Transform::identity, join_ranges},
                        .shape = {.wg = Extent{40}, .items = 3, .algo = algo}});
    const Allocation scratch = device->allocate(scan.scratch_bytes(n));
    device->fill(scratch.buffer(), 0xa7);
    scan.enqueue(items.buffer(word), results.buffer(word), scratch.buffer(), {});
    const HostArray out(word, n);
    device->read(results.buffer(word), out.bytes());
    for (u64 index = 0; index < n; ++index) {
      ASSERT_EQ(out.at(index).bits, u64{1} << 32U | (index + 2)) << algo << " at " << index;
    }
  }
}

TEST_P(Plans, ScanTakesItsOperatorAndTransformAsText) {
  const HostArray items = array_of("u64", "1 2 3 4 5");
  const Allocation memory = device->allocate(items.bytes().size());
  device->write(memory.buffer(word), items.bytes());
  Scan scan(*device, {.algebra = {.type = word,
                                  .acc = word,
                                  .custom = CustomOperator{"a * b", {word, 1}},
                                  .custom_transform = "x + 1"},
                      .in_place = true});
  const Allocation scratch = device->allocate(scan.scratch_bytes(items.size()));
  scan.enqueue(memory.buffer(word), memory.buffer(word), scratch.buffer(), {});
  device->read(memory.buffer(word), items.bytes());
  EXPECT_EQ(text_of(items), "2 6 24 120 720");
}

TEST_P(Plans, ScratchForOneSizeServesEverySmallerOne) {
  const Reduce reduce(*device, {});
  const Scan scan(*device, {});
  const Select select(*device, {});
  for (u64 n = 1, smaller = 0; n < u64{1} << 30U; smaller = std::exchange(n, n + n / 50 + 1)) {
    ASSERT_GE(reduce.scratch_bytes(n), reduce.scratch_bytes(smaller)) << n;
    ASSERT_GE(scan.scratch_bytes(n), scan.scratch_bytes(smaller)) << n;
    ASSERT_GE(select.scratch_bytes(n), select.scratch_bytes(smaller)) << n;
  }
}

TEST_P(Plans, ScratchThatIsTooSmallIsRefused) {
  Scan scan(*device, {});
  const Allocation in = device->allocate(1 << 20);
  const Allocation out = device->allocate(1 << 20);
  const Allocation scratch = device->allocate(scan.scratch_bytes(1 << 18) - 1);
  EXPECT_THROW(
      scan.enqueue(in.buffer(ElementType::u32), out.buffer(ElementType::u32), scratch.buffer(), {}),
      UsageError);
}

TEST_P(Plans, ScanScratchIsUnderOnePercentAtLargeSizes) {
  constexpr u64 n = 1 << 28;
  EXPECT_LT(Scan(*device, {}).scratch_bytes(n), n * sizeof(u32) / 100);
}

TEST_P(Plans, AReadOfAnySizeSeesTheWorkBeforeIt) {
  const Allocation memory = device->allocate(5000);
  u8 byte = 0;
  for (const u64 size : {1U, 4096U, 4097U, 3U}) {
    const Buffer part = memory.buffer().slice(5, size);
    device->fill(part, ++byte);
    std::vector<u8> bytes(size);
    device->read(part, std::as_writable_bytes(std::span(bytes)));
    EXPECT_EQ(bytes, std::vector(size, byte));
  }
}

TEST_P(Plans, ACallersQueueCanBeWrapped) {
  if (device->native_queue() == nullptr) {
    EXPECT_THROW(backend().wrap(nullptr, {}), UsageError);
    return;
  }
  const auto wrapper = backend().wrap(device->native_queue(), {});
  EXPECT_EQ(wrapper->native_queue(), device->native_queue());
  EXPECT_EQ(text_of(run_all(*wrapper, "scan/type=u8", {{"in", array_of("u8", "1 2 3")}}).at("out")),
            "1 3 6");
}

INSTANTIATE_TEST_SUITE_P(Every, Plans, testing::ValuesIn(present_devices(false)), device_test_name);

}  // namespace
}  // namespace lockstep

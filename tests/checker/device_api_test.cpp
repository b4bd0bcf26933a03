// What HIP's and OpenCL's built-in functions give on the checker, against the host's answers.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "core/backend.hpp"
#include "tests/checker/snippet.hpp"

namespace lockstep {
namespace {

/// An expression of the lane `t`, and its value in a wave of `width` lanes.
struct LaneValue {
  const char* expression;
  int (*expected)(int t, int width);
};

void expect_lane_values(Device& device, const std::string& before,
                        const std::vector<LaneValue>& values) {
  std::string text = before + "\n---\n";
  for (size_t index = 0; index < values.size(); ++index)
    text +=
        "if (FAULT == " + std::to_string(index) + ") a[t] = " + values[index].expression + ";\n";
  Snippet snippet(device, text);
  const u64 width = device.info().wave_width;
  for (u32 index = 0; index < values.size(); ++index) {
    std::vector<int> expected(snippet.run({{1}, {width}}, index).empty() ? width : 0);
    for (size_t lane = 0; lane < expected.size(); ++lane)
      expected[lane] = values[index].expected(static_cast<int>(lane), static_cast<int>(width));
    EXPECT_EQ(std::vector(snippet.a.begin(), snippet.a.begin() + static_cast<long>(width)),
              expected)
        << values[index].expression << " on " << device.info().name << "\n"
        << snippet.run({{1}, {width}}, index);
  }
}

// clang-format off
/// Those that CUDA shares with HIP, with the results that CUDA's programming guide gives them.
const std::vector<LaneValue> shared_wave_operations = {
    {"__shfl_sync(ALL, t, t + 3)", [](int t, int w) { return (t + 3) % w; }},
    {"__shfl_sync(ALL, t, -1, 8)", [](int t, int) { return t | 7; }},
    {"__shfl_up_sync(ALL, t, 3, 16)", [](int t, int) { return t % 16 < 3 ? t : t - 3; }},
    {"__shfl_down_sync(ALL, t, 5)", [](int t, int w) { return t + 5 < w ? t + 5 : t; }},
    {"__shfl_xor_sync(ALL, t, 8, 8)", [](int t, int) { return t & ~8; }},
    {"__shfl_xor_sync(ALL, t * 0x100000001ll, 1) >> 32", [](int t, int) { return t ^ 1; }},
    {"__shfl_down_sync(ALL, t + 0.5, 1, 2) * 2", [](int t, int) { return 2 * (t | 1) + 1; }},
    {"__popcll(__ballot_sync(ALL, t % 4 == 1))", [](int, int w) { return w / 4; }},
    {"__any_sync(ALL, t == 31) + 2 * __all_sync(ALL, t < 31)", [](int, int) { return 1; }},
    {"__ffsll((long long)__match_any_sync(ALL, t / 4))", [](int t, int) { return t / 4 * 4 + 1; }},
    {"t < 4 ? __ballot_sync(ALL & 15, t != 2) : 0", [](int t, int) { return t < 4 ? 11 : 0; }},
    {"__reduce_add_sync(ALL, t)", [](int, int w) { return w * (w - 1) / 2; }},
    {"__shfl_up(t, 1) + __shfl_down(t, 1)", [](int t, int w) { return std::max(t - 1, 0) + std::min(t + 1, w - 1); }},
    {"__syncthreads_count(t < 5) + 8 * __syncthreads_or(t == 1) + 16 * __syncthreads_and(t)", [](int, int) { return 13; }},
};
// clang-format on

TEST(CheckerApi, WaveOperationsGiveWhatCudasGuideSays) {
  for (const char* id : {"hip:sim32", "hip:sim64"})
    expect_lane_values(checker_named(id), "#define ALL ~0ull", shared_wave_operations);
}

TEST(CheckerApi, WaveOperationsGiveTheSameOnAnNvidiaGpu) {
  std::unique_ptr<Device> gpu;
  try {
    gpu = load_backend("nvidia").open(0, {});
  } catch (const MissingDevice& absence) {
    GTEST_SKIP() << absence.what();
  }
  expect_lane_values(*gpu, "#define ALL ~0u", shared_wave_operations);
}

TEST(CheckerApi, LanesMeetAgainAsAGpusDo) {
  const std::string functions =
      "__device__ int active() { return __popcll(__ballot(1)); }\n"
      "__device__ int after_loop(int t) { int n = 0; for (int i = 0; i < t % 4; ++i) n = active(); "
      "return n * 100 + active(); }\n"
      "__device__ int skipping(int t) { int n = 0; for (int i = 0; i < 2; ++i) { if (t % 2 == i) "
      "continue; n += active(); } return n; }\n"
      "__device__ int nested(int n) { return (n == 0 ? 0 : nested(n - 1) * 100) + active(); }";
  // clang-format off
  expect_lane_values(checker_named("hip:sim32"), functions, {
      {"t < 5 ? active() : -active()", [](int t, int) { return t < 5 ? 5 : -27; }},
      {"after_loop(t)", [](int t, int) { return (t % 4 == 0 ? 0 : 32 - 8 * (t % 4)) * 100 + 32; }},
      {"skipping(t)", [](int, int) { return 16; }},
      {"nested(t % 2)", [](int t, int) { return t % 2 * 1600 + 32; }}});
  // clang-format on
}

TEST(CheckerApi, HipHasCooperativeGroupsSmallFloatsAndAmdsOwnOperations) {
  const std::string headers =
      "#include <hip/hip_cooperative_groups.h>\n#include <hip/hip_fp16.h>\n#include "
      "<hip/hip_bfloat16.h>\n"
      "#include <cuda_bf16.h>\nnamespace cg = cooperative_groups;\n"
      "#define TILE cg::tiled_partition<8>(cg::this_thread_block())";
  // clang-format off
  expect_lane_values(checker_named("hip:sim64"), headers, {
      {"cg::reduce(TILE, t, cg::plus<int>())", [](int t, int) { return t / 8 * 64 + 28; }},
      {"TILE.ballot(t % 2) + 256 * TILE.meta_group_rank()", [](int t, int) { return 0xaa + t / 8 * 256; }},
      {"t % 3 ? -1 : cg::exclusive_scan(cg::coalesced_threads(), 2)", [](int t, int) { return t % 3 != 0 ? -1 : t / 3 * 2; }},
      {"__half2float(__hadd(half(2048.f), __int2half_rn(t % 4)))", [](int t, int) { return 2048 + (t % 4 == 3 ? 4 : t % 4 / 2 * 2); }},
      {"(float)(__float2bfloat16(256) + __nv_bfloat16(t % 4))", [](int t, int) { return 256 + (t % 4 == 3 ? 4 : t % 4 / 2 * 2); }},
      {"(float)hip_bfloat16(t * 1.f)", [](int t, int) { return t; }},
      {"(int)(t * 1e30f)", [](int t, int) { return t == 0 ? 0 : INT32_MAX; }},
      {"__builtin_amdgcn_mov_dpp(t, 0x111, 15, 15, true)", [](int t, int) { return t % 16 == 0 ? 0 : t - 1; }},
      {"__builtin_amdgcn_ds_swizzle(t, 0x041f) + __builtin_amdgcn_readlane(t, 40)", [](int t, int) { return (t ^ 1) + 40; }},
      {"__byte_perm(t, 0x500, 0x2250) + __mul24(t, -2) + min(threadIdx.x, 1ull)", [](int t, int) { return 0x500 - t + (t > 0 ? 1 : 0); }},
      {"__AMDGCN_WAVEFRONT_SIZE + warpSize + __lane_id()", [](int t, int) { return 128 + t; }}});
  // clang-format on
}

TEST(CheckerApi, OpenClHasSubGroupsAndGroupFunctionsAtBothWidths) {
  for (const char* id : {"opencl:sim32", "opencl:sim64"}) {
    // clang-format off
    expect_lane_values(checker_named(id), "", {
        {"sub_group_reduce_add(t)", [](int, int w) { return w * (w - 1) / 2; }},
        {"sub_group_scan_inclusive_add(t)", [](int t, int) { return t * (t + 1) / 2; }},
        {"sub_group_scan_exclusive_max(t + 0.f) > 0", [](int t, int) { return t > 1 ? 1 : 0; }},
        {"t < 19 ? sub_group_reduce_min(40 - t) : 0", [](int t, int) { return t < 19 ? 22 : 0; }},
        {"sub_group_broadcast(t, 7) + sub_group_shuffle_xor(t, 1) + get_sub_group_size()", [](int t, int w) { return 7 + (t ^ 1) + w; }},
        {"work_group_scan_exclusive_add(1) + work_group_all(t >= 0)", [](int t, int) { return t + 1; }},
        {"(half)2048 + (half)(t % 2)", [](int, int) { return 2048; }},
        {"dot(convert_float4(clamp((int4)(t, 1, -2, 3), 0, 9)), (float4)(1))", [](int t, int) { return std::min(t, 9) + 4; }}});
    // clang-format on
  }
}

TEST(CheckerApi, IntegersOfEveryWidthComputeAsOnTheHost) {
#define LANE_VALUE(expression)                                           \
  {                                                                      \
#expression, [](int t, int) { return static_cast<int>(expression); } \
  }
#define WIDE_TYPES \
  "using Wide = __int128; using Bits = unsigned __int128; using u64 = unsigned long long;"
  __extension__ using Wide = __int128;
  __extension__ using Bits = unsigned __int128;
  // clang-format off
  expect_lane_values(checker_named("hip:sim64"), WIDE_TYPES, {
      LANE_VALUE(Bits(~u64(t)) * ~u64(5) % 1000003), LANE_VALUE((Wide(t - 9) * (Wide(3) << 90)) / (Wide(-7) << 80)),
      LANE_VALUE((Bits(0x9e3779b9) << 2 * t) >> 70), LANE_VALUE((Wide(-12345) * (Wide(1) << 100)) >> (64 + t)),
      LANE_VALUE(Wide(t - 30) * (Wide(1) << 70) < Wide(t)), LANE_VALUE((Bits(~u64(0)) + u64(t) - 7) >> 64),
      LANE_VALUE((t - 33) / 8 + (t - 33) % 8 * 100), LANE_VALUE((t - 40) * 99999999999LL / (t + 1) % 1009),
      LANE_VALUE(static_cast<signed char>(t * 9) >> 2), LANE_VALUE(__builtin_bswap32(0x01020304U * unsigned(t))),
      LANE_VALUE(__builtin_ctzll(u64(3) << t) + __builtin_clz(unsigned(t + 1)))});
  // clang-format on
#undef WIDE_TYPES
#undef LANE_VALUE
}

TEST(CheckerApi, MathematicsComesFromAmdsLibrary) {
  const std::vector<std::pair<std::string, double (*)(double)>> functions = {
      {"sin", std::sin},   {"tan", std::tan},    {"exp", std::exp},   {"log", std::log},
      {"sqrt", std::sqrt}, {"cbrt", std::cbrt},  {"tanh", std::tanh}, {"erf", std::erf},
      {"atan", std::atan}, {"log1p", std::log1p}};
  std::string text = "const double x = t == 15 ? 0x1p100 : 0.125 + t * t * 0.25;\n";
  for (size_t index = 0; index < functions.size(); ++index) {
    text += fmt::format("if (FAULT == {0}) ((double*)a)[t] = {1}(x), ((float*)b)[t] = {1}f(x);\n",
                        index, functions[index].first);
  }
  Snippet snippet(checker_named("hip:sim64"), text);
  for (u32 index = 0; index < functions.size(); ++index) {
    ASSERT_EQ(snippet.run({{1}, {16}}, index), "");
    for (size_t t = 0; t < 16; ++t) {
      SCOPED_TRACE(functions[index].first + " in lane " + std::to_string(t));
      const double expected =
          functions[index].second(t == 15 ? 0x1p100 : 0.125 + static_cast<double>(t * t) * 0.25);
      EXPECT_DOUBLE_EQ(std::bit_cast<double>(std::array{snippet.a[2 * t], snippet.a[2 * t + 1]}),
                       expected);
      EXPECT_FLOAT_EQ(std::bit_cast<float>(snippet.b[t]), static_cast<float>(expected));
    }
  }
}

/// A lane that is alone in a long loop runs other code than a whole wave does: native code, or
/// where the loop has a fence, the interpreter's scalar handlers.
TEST(CheckerApi, ALoneLaneComputesAsItsWaveDoes) {
  const std::string mixing = R"(
template <bool HasFence>
__device__ int mixed(int seed, bool takes_part) {
  unsigned word = seed;
  long long pair = seed;
  float single = seed;
  double real = seed;
  for (int trip = 0; takes_part && trip < 900; ++trip) {
    if (HasFence && seed < 0) __threadfence();
    word = word * 1664525 + (word >> trip % 29) / (trip + 1) + __popc(word) + __umulhi(word, 77777);
    pair = (pair ^ (long long)word << 9) % 1000000007123 - min((int)word, trip) + pair / 3 % 5;
    single = fmaf(sqrtf(fabsf(single)), 0.75f, word % 64) - floorf(single / 3);
    real = single < 30 ? fmax(real / 2, (double)single) : real * 0.5 - (pair & 15);
    word += (int)(real * 100) + (pair < 0);
  }
  return word;
})";
  for (const char* name : {"hip:sim32", "hip:sim64"}) {
    const auto is_lone = [](int t, int width) { return t == width - 3 ? 1 : 0; };
    expect_lane_values(
        checker_named(name), mixing,
        {{"mixed<false>(t + 1, t == warpSize - 3) == mixed<false>(t + 1, true)", is_lone},
         {"mixed<true>(t + 1, t == warpSize - 3) == mixed<true>(t + 1, true)", is_lone}});
  }
}

/// The two widths share a precompiled header, which must not pass its GPU on to the other.
TEST(CheckerApi, EachWidthHasTheMacrosOfItsOwnGpu) {
  const std::string macros = R"(
#ifdef __gfx90a__
constexpr int of_gfx90a = 64;
#else
constexpr int of_gfx90a = 0;
#endif
#ifdef __gfx1030__
constexpr int of_gfx1030 = 32;
#else
constexpr int of_gfx1030 = 0;
#endif)";
  for (const char* name : {"hip:sim32", "hip:sim64"}) {
    expect_lane_values(checker_named(name), macros,
                       {{"of_gfx90a + of_gfx1030", [](int, int width) { return width; }},
                        {"__AMDGCN_WAVEFRONT_SIZE", [](int, int width) { return width; }}});
  }
}

TEST(CheckerApi, PrintfWritesToStandardOutput) {
  Snippet hip(
      checker_named("hip:sim32"),
      R"(printf("%d %5.2f %s %llx|%*u%%\n", threadIdx.x - 1, 1.5f, "so", 1ull << 40, 3, 7);)");
  Snippet opencl(checker_named("opencl:sim32"),
                 R"(printf("%v2hlf %v3hhd\n", (float2)(1, 2), (char3)(-1));)");
  testing::internal::CaptureStdout();
  std::string findings = hip.run({{1}, {1}});
  findings += opencl.run({{1}, {1}});
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-1  1.50 so 10000000000|  7%\n1.000000,2.000000 -1,-1,-1\n");
  EXPECT_EQ(findings, "");
}

}  // namespace
}  // namespace lockstep

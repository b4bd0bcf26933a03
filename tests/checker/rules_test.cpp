// The checker's rules, each as a right kernel and its wrong twin.

#include <gmock/gmock.h>

#include "tests/checker/snippet.hpp"

namespace lockstep {
namespace {

struct Twins {
  const char* name;
  const char* device;
  u64 groups;
  u64 group_size;
  const char* text;
  const char* finding;    ///< of the wrong twin, as a regular expression
  const char* note = "";  ///< of the right one
};

// clang-format off
const std::vector<Twins> all_twins = {
    {"global_sum", "hip:sim32", 2, 1, "if (FAULT) *a += g + 1; else atomicAdd(a, 1);", "^race.*no atomic"},
    {"block_atomic_between_groups", "hip:sim32", 2, 1, "FAULT ? atomicAdd_block(a, 1) : atomicAdd_system(a, 1);",
     "^race.*scope"},
    {"release_fence", "hip:sim64", 2, 1,
     "if (g == 0) { b[0] = 7; if (!FAULT) __threadfence(); atomicExch(a, 1); }\n"
     "else { while (!atomicAdd(a, 0)) {} __threadfence(); b[1] = b[0]; }",
     "^race.*snippet.hip:2.*snippet.hip:1.*no fence"},
    {"acquire_fence", "hip:sim64", 2, 1,
     "volatile int* flag = a;\n"
     "if (g == 0) { b[0] = 7; __threadfence(); *flag = 1; return; }\n"
     "while (!*flag) {} b[1] = FAULT ? b[0] : *(volatile int*)b;", "^race.*no fence after the flag"},
    {"fence_too_narrow", "hip:sim32", 2, 1,
     "if (g == 0) { b[0] = 7; FAULT ? __threadfence_block() : __threadfence(); atomicExch(a, 1); }\n"
     "else { while (!atomicOr(a, 0)) {} __threadfence(); b[0] = 8; }", "^race.*scope"},
    {"all_fence_and_one_signals", "hip:sim32", 3, 40,
     "__shared__ bool last; b[g * 40 + t] = t + 1; if (!FAULT || t != 39) __threadfence(); __syncthreads();\n"
     "if (t == 0) last = atomicInc((unsigned*)a, 9) == 2; __syncthreads();\n"
     "if (last) { __threadfence(); a[1 + t] = b[t] + b[40 + t] + b[80 + t]; if (t == 0) *a = 0; }", "^race"},
    {"spin_lock", "hip:sim32", 6, 2,
     "while (atomicCAS(a, 0, 1) != 0) {} __threadfence(); *b += 1;\n"
     "if (!FAULT) __threadfence(); *(volatile int*)a = 0;", "^race"},
    {"volatile_is_no_atomic", "hip:sim32", 2, 1, "volatile int* v = a; if (g == 0) v[0] = 1; else *b = v[FAULT ? 0 : 1];",
     "^race"},
    {"same_value", "hip:sim32", 1, 64, "if (FAULT && t == 0) *a = 2;\n*a = 1;", "^race", "snippet.hip:2: several"},
    {"seeded_swap", "hip:sim32", 2, 8,
     "int old = *a, guess; do { guess = old; old = atomicCAS(a, guess, guess + t); } while (old != guess);\n"
     "if (FAULT) b[g * 8 + t] = *a;", "^race.*snippet.hip:2", "first guess"},
    {"neighbouring_bytes", "hip:sim32", 4, 4, "((char*)a)[g * 4 + t] = t + 1; if (FAULT) b[g * 4 + t] = a[g];", "^race"},
    {"components_of_a_vector", "hip:sim32", 1, 2,
     "int4* v = (int4*)a; if (t == 0) v->x += 1; else v->y = FAULT ? v->x : v->z;", "^race"},
    {"components_of_an_opencl_vector", "opencl:sim32", 1, 2,
     "global int4* v = (global int4*)a; if (t == 0) v->x += 1; else v->y = FAULT ? v->x : v->z;", "^race"},
    {"read_past_the_cache", "hip:sim32", 2, 1,
     "b[g] = 1; __threadfence(); if (atomicAdd(a, 1) == 1) a[1] = FAULT ? __ldg(b + 1 - g) : __ldcg(b + 1 - g);", "^race"},
    {"sync_of_the_active_lanes", "hip:sim64", 1, 64,
     "if (t < 32) { b[t] = 1; if (!FAULT) __syncwarp(); a[t] = b[t ^ 1]; } __syncthreads();", "^race"},
    {"pointer_from_memory", "hip:sim32", 1, 2,
     "__shared__ int* p; if (t == 0) p = b; __syncthreads(); p[FAULT ? 0 : t] = t + 1;", "^race.*buffer argument 1"},
    {"no_lockstep", "hip:sim64", 1, 64,
     "volatile __shared__ int s[64]; s[t] = t; if (!FAULT) __syncwarp(); a[t] = s[t ^ 1];", "^race.*shared 's'.*lockstep"},
    {"sync_of_half_a_wave", "hip:sim64", 1, 64,
     "__shared__ int s[64]; s[t] = t; __syncwarp(0xffffffffull << (t & 32)); a[t] = s[t ^ (FAULT ? 32 : 31)];", "^race"},
    {"call_stack", "hip:sim32", 1, 2, "__device__ void put(int* p, int v) { *p = v; }\n---\nput(a + (FAULT ? 0 : t), t + 1);",
     "^race.*snippet.hip:1.*1 \\| __device__ void put.*in put, called at .*snippet.hip:3.*fix: "},

    {"mask_of_32_bits", "hip:sim64", 1, 64, "a[t] = __shfl_xor_sync(FAULT ? 0xffffffff : ~0ull, t, 1);",
     "^divergence.*snippet.hip:1 leaves out its caller.*64 lanes"},
    {"named_lane_is_elsewhere", "hip:sim32", 1, 32,
     "if (t < 16) a[t] = __shfl_xor_sync(FAULT ? ~0u : 0xffff, t, 1);\n__syncthreads();", "^divergence.*lane 16, which never"},
    {"idle_lane_in_a_maximum", "hip:sim64", 1, 64,
     "if (t >= 16) return; int v = t;\nfor (int d = 8; d; d /= 2) { int o = __shfl_down(v, d); if (o > v) v = o; }\n"
     "if (t == (FAULT ? 9 : 0)) *a = v;", "^divergence.*snippet.hip:2 reads an idle lane.*snippet.hip:3"},
    {"idle_lane_in_a_chosen_struct", "hip:sim64", 1, 32,
     "struct P { float v; int i; }; __device__ P best(P x, P y) { return x.v > y.v ? x : y; }\n---\n"
     "P p{t * 1.f, t}; for (int d = 16; d; d /= 2) p = best(p, {__shfl_down(p.v, d), 0});\n"
     "if (t == 20 * FAULT) *a = p.i;", "^divergence.*snippet.hip:3"},
    {"barrier_in_a_branch", "hip:sim32", 1, 8, "if (!FAULT || t < 4) __syncthreads();", "^divergence.*4 returned"},

    {"next_shared_array", "hip:sim32", 1, 8,
     "__shared__ int s[8], r[8]; int* p = s; p[t + FAULT] = r[t] = t;", "^guard.*4 bytes past the end of shared 's'"},
    {"dynamic_shared_by_macro", "hip:sim32", 1, 16, "HIP_DYNAMIC_SHARED(int, s) s[t - FAULT] = t;",
     "^guard.*before the start of dynamic"},
    {"row_of_a_tile", "hip:sim32", 1, 4, "__shared__ int s[2][4]; s[0][t + FAULT] = t;", "^guard.*index 4 of an array of 4"},
    {"private_array", "hip:sim32", 1, 4, "int own[4] = {}; int* p = own; p[t + FAULT] = 1; a[t] = own[t];", "^guard.*private"},
    {"into_the_other_buffer", "hip:sim32", 1, 1, "a[FAULT ? b - a : 0] = 1;", "^guard.*buffer argument 0"},
    {"from_a_chosen_buffer", "hip:sim32", 1, 2, "int* p = t ? a : b; p[FAULT && t ? b - a + 9 : 0] = 1;",
     "^guard.*buffer argument 0"},
    {"from_buffers_that_take_turns", "opencl:sim64", 1, 1,
     "global int *from = a, *to = b;\n"
     "for (int i = 0; i < 3; ++i) { *to++ = from[FAULT && i == 1 ? a - b : 0]; global int* was = from; from = to; to = was; }",
     "^guard.*buffer argument 1.*snippet.cl:2"},
    {"from_a_chosen_variable", "hip:sim32", 1, 2,
     "__device__ int one[4], two[4];\n---\nint* p = t ? two : one; atomicAdd(p + (FAULT && t ? one - two : 3), 1);", "^guard.*'two'"},
    {"from_a_chosen_private_array", "hip:sim32", 1, 2,
     "int few[4] = {}, many[8] = {}; int* p = t ? few : many; p[7 - 4 * t + FAULT * t] = 1; a[t] = few[3] + many[7];",
     "^guard.*4 bytes past the end of a private variable .16 bytes"},
    {"from_a_private_array_or_a_buffer", "hip:sim32", 1, 2,
     "int own[4] = {}; int* p = t ? own : a; b[t] = p[t ? 3 + FAULT : 200];", "^guard.*private"},
    {"device_variable", "hip:sim32", 1, 4, "__device__ int table[4];\n---\na[t] = table[t + FAULT];", "^guard.*'table'"},
    {"misaligned_vector", "hip:sim32", 1, 1, "*(int4*)b = *(int4*)(a + 4 + FAULT);", "^guard.*misaligned"},

    {"zero_times_unset", "hip:sim32", 1, 1,
     "__shared__ int s[2];\n*a = FAULT ? (int)(*(float*)s * (float)*b) : s[0] * *b;", "^uninitialised.*shared 's'"},
    {"atomic_on_unset", "hip:sim32", 1, 8,
     "__shared__ int s; if (!FAULT && t == 0) s = 0; __syncthreads(); atomicAdd(&s, 1); __syncthreads(); a[t] = s;",
     "^uninitialised"},
    {"unset_variable", "hip:sim32", 1, 4, "int v; if (t == 0) v = 5; a[t] = __shfl(v, FAULT);", "^uninitialised.*private"},
    {"unset_member", "hip:sim32", 1, 4, "float sums[2]; sums[FAULT ? 1 : 0] = 0; struct { int a, b; } p; p.a = sums[0];\n"
     "if (!FAULT) p.b = 0; a[t] = p.b;", "^uninitialised.*private.*snippet.hip:2"},
    {"second_test_decides", "hip:sim32", 1, 8,
     "const int v = __shfl_down(t, 4); if (v > 0 && t == 4 * FAULT) atomicAdd(a, 1);", "^divergence.*branches on"},
    {"unset_half_of_a_tree", "hip:sim32", 1, 32,
     "__shared__ int s[64]; s[t] = t; __syncthreads();\n"
     "for (int d = FAULT ? 32 : 16; d; d /= 2) { const int o = s[t + d]; __syncthreads();\n"
     "  if ((o > s[t]) == (t % 2 == 0)) s[t] = o; __syncthreads(); }\nif (t < 1 + FAULT) a[t] = s[t];", "^uninitialised"},
    {"padding_is_not_a_value", "hip:sim32", 1, 1,
     "struct P { double v; int i; int bits : 3; char c; }; __shared__ P s;\n"
     "s.v = 1; s.bits = 1; s.c = 2; if (!FAULT) s.i = 2; P copy = s; *(P*)a = copy; *b = copy.i;", "^uninitialised"},
    {"division_by_zero", "hip:sim32", 1, 2, "const int q = 7 / t; if (FAULT || t) a[t] = q;", "^uninitialised.*by zero"},

    {"wait_for_a_later_group", "hip:sim32", 12, 1,
     "const int n = FAULT ? g : atomicAdd(b, 1);\nwhile (atomicAdd(a, 0) != n) {}\natomicAdd(a, 1);",
     "^timeout: a spin.*snippet.hip:2"},
    {"failed_assertion", "hip:sim32", 1, 1, "assert(FAULT == 0);", "^crash.*snippet.hip:1.*FAULT == 0"},
    {"endless_recursion", "hip:sim32", 1, 1,
     "__device__ int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }\n---\n*a = depth(FAULT ? -1 : 20);", "^crash.*stack"},
    {"constant_wave_width", "hip:sim64", 1, 64, "__shared__ int s[128 / warpSize];\nif (t == 0) s[1 + FAULT] = 1;", "^guard",
     "snippet.hip:1: this needs warpSize to be a constant"},

    {"barrier_for_other_memory", "opencl:sim32", 1, 4,
     "a[t] = t + 1; barrier(FAULT ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); b[t] = a[3 - t];",
     "^race.*CLK_GLOBAL_MEM_FENCE"},
    {"legacy_fence", "opencl:sim64", 2, 1,
     "b[g] = 1; mem_fence(FAULT ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);\n"
     "if (atomic_inc(a) == 1) { read_mem_fence(CLK_GLOBAL_MEM_FENCE); a[1] = b[0] + b[1]; }", "^race", "does not promise"},
    {"ordered_atomics", "opencl:sim32", 2, 1,
     "global atomic_int* flag = (global atomic_int*)a;\n"
     "if (g == 0) { *b = 1; atomic_store_explicit(flag, 1, FAULT ? memory_order_relaxed : memory_order_release, memory_scope_device); }\n"
     "else { while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device)) {} *b = 2; }", "^race"},
    {"sub_group_barrier", "opencl:sim32", 1, 64,
     "local int s[64]; s[t] = t; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[t] = s[t ^ (FAULT ? 32 : 1)];", "^race"},
    {"vector_load_past_the_end", "opencl:sim64", 1, 1, "vstore4(vload4(63, a + FAULT), 0, b);", "^guard.*snippet.cl:1"},
};
// clang-format on

class CheckerRule : public testing::TestWithParam<size_t> {};

TEST_P(CheckerRule, PassesTheRightTwinAndFailsTheWrongOneUnderEverySchedule) {
  const Twins& twins = all_twins.at(GetParam());
  Snippet snippet(checker_named(twins.device), twins.text);
  const Launch shape = {{twins.groups}, {twins.group_size}, false, 64};
  const u64 seeds = std::string_view(twins.finding).starts_with("^timeout") ? 1 : 8;
  for (u64 seed = 0; seed < seeds; ++seed) {
    EXPECT_EQ(snippet.run(shape, 0, seed), "") << "seed " << seed;
    EXPECT_THAT(snippet.notes, testing::HasSubstr(twins.note));
    EXPECT_EQ(snippet.notes.empty(), *twins.note == '\0') << snippet.notes;
    EXPECT_THAT(snippet.run(shape, 1, seed), testing::ContainsRegex(twins.finding))
        << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CheckerRule, testing::Range(size_t{0}, all_twins.size()),
                         [](const auto& twins) { return all_twins.at(twins.param).name; });

TEST(CheckerSchedule, RelaxedAtomicsSometimesBecomeVisibleOutOfOrder) {
  Snippet snippet(
      checker_named("hip:sim32"),
      "if (g == 0) { atomicExch(a, 7); if (!FAULT) __threadfence(); atomicExch(a + 1, 1); }\n"
      "else { while (!atomicAdd(a + 1, 0)) {} *b = atomicAdd(a, 0); }");
  std::array<int, 2> stale{};
  for (u64 seed = 0; seed < 64; ++seed) {
    for (const u32 fault : {0U, 1U}) {
      EXPECT_EQ(snippet.run({{2}, {1}}, fault, seed), "");
      stale.at(fault) += snippet.b[0] == 7 ? 0 : 1;
    }
  }
  EXPECT_EQ(stale[0], 0);
  EXPECT_GT(stale[1], 4);
}

TEST(CheckerSchedule, WorkItemsComeBetweenEachOthersAtomics) {
  Snippet counter(checker_named("hip:sim32"),
                  "FAULT ? atomicExch(a, atomicAdd(a, 0) + 1) : atomicAdd(a, 1);");
  for (const u32 fault : {0U, 1U}) {
    EXPECT_EQ(counter.run({{2}, {32}}, fault), "");
    EXPECT_EQ(counter.a[0] == 64, fault == 0) << counter.a[0];
  }
  Snippet lock(checker_named("hip:sim32"),
               "volatile int* held = a; while (*held) {} *held = 1;\n"
               "__threadfence(); *b += 1; __threadfence(); *held = 0;");
  EXPECT_THAT(lock.run({{2}, {32}}), testing::StartsWith("race"));
}

TEST(CheckerBuild, ASourceMayUseTheCLibrarysNamesAndTheHostsHeaders) {
  Snippet snippet(
      checker_named("hip:sim32"),
      "#include <algorithm>\n#include <iostream>\n#include <limits>\n#include <vector>\n"
      "typedef unsigned off_t;\n__device__ int index = 2;\n"
      "extern \"C\" __global__ void select(off_t* out) { *out = index; }\n"
      "int main() { std::vector<int64_t> all(1); select<<<1, 1>>>(nullptr); std::cout << all[0]; "
      "}\n"
      "---\n*a = std::min(index, std::numeric_limits<int32_t>::max());");
  EXPECT_EQ(snippet.run({{1}, {1}}), "");
  EXPECT_EQ(snippet.a[0], 2);
}

TEST(CheckerBuild, WhatIsNotModelledIsNamedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> refused = {
      {"\nasm volatile(\"s_nop 1\");", "snippet.hip:2:.*inline assembly: s_nop 1"},
      {"\n*a = __builtin_amdgcn_s_getreg(4);", "snippet.hip:2:.*llvm.amdgcn.s.getreg"},
      {"__device__ int absent(int);\n---\n*a = absent(t);",
       "snippet.hip:3:.*undefined function absent"}};
  for (const auto& [text, message] : refused) {
    EXPECT_THAT([source = text] { Snippet(checker_named("hip:sim64"), source); },
                testing::ThrowsMessage<BuildError>(testing::ContainsRegex(message)));
  }
}

}  // namespace
}  // namespace lockstep

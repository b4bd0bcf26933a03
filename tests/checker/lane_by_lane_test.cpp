// Loops that the engine runs as native code, a lane at a time. try_forms.cpp tries each instruction
// that way, and the files `*_of_a_lone_lane` under rules/ try the findings.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/random.hpp"
#include "tests/checker/snippet.hpp"

namespace lockstep {
namespace {

/// Writes statements on words, pairs, floats, a private array, a constant table, shared memory and
/// a buffer. Each loop starts with the macro TRIP.
class RandomCode {
 public:
  explicit RandomCode(u64 seed) : random_(seed) {}

  std::string loop(int depth) {
    return fmt::format(
        "for (unsigned i{0} = 0, end = ({1} + t) % {2}; i{0} < end; ++i{0}) {{ TRIP;\n{3}}}\n",
        depth, word(1), depth == 0 ? 90 : 14, statements(depth + 1));
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_.below(choices.size())];
  }
  std::string variable() { return fmt::format("w{}", random_.below(12)); }

  /// Each capital letter in the pattern stands for an expression.
  std::string filled(const std::string& pattern, int size) {
    std::string text;
    for (const char letter : pattern) {
      text += letter == 'W'   ? word(size - 1)
              : letter == 'P' ? pair(size - 1)
              : letter == 'F' ? real(size - 1)
              : letter == 'V' ? variable()
                              : std::string(1, letter);
    }
    return text;
  }

  std::string word(int size) {
    if (size <= 0) return filled(pick({"V", "V", "V", "V", "7u", "unsigned(t)", "0x80000000u"}), 0);
    return filled(pick({"(W + W)",
                        "(W - W)",
                        "(W * W)",
                        "(W ^ W)",
                        "(W | W)",
                        "(W >> 3)",
                        "(W << W % 32)",
                        "(W / 7)",
                        "(W % 8)",
                        "(W % (W | 1))",
                        "unsigned(int(W) / 4)",
                        "unsigned(int(W) % 1000)",
                        "unsigned(P >> 29)",
                        "min(W, W)",
                        "(W < W ? W : W)",
                        "(F < F ? W : W)",
                        "unsigned(__popc(W))",
                        "__brev(W)",
                        "unsigned(__builtin_amdgcn_frexp_expf(F))",
                        "unsigned(__builtin_amdgcn_classf(F, W))",
                        "own[W % 9]",
                        "unsigned(bytes[W % 5])",
                        "table[W % 6]",
                        "tile[t]"}),
                  size);
  }
  std::string pair(int size) {
    if (size <= 0) return pick({"p0", "p1"});
    return filled(pick({"(P + W)", "(P * P)", "(P ^ int(W))", "(P / (P | 1))"}), size);
  }
  std::string real(int size) {
    if (size <= 0) return pick({"f0", "f1", "0.25f"});
    return filled(pick({"(F + F)", "(F * F)", "float(W % 99)", "float(d0 - F)", "fmaxf(F, F)",
                        "expf(-fabsf(F))", "sinf(F)", "powf(fminf(F, 9), 3)",
                        "__builtin_amdgcn_frexp_mantf(F)", "sqrtf(fabsf(F))"}),
                  size);
  }

  std::string statement(int depth) {
    const u64 kind = random_.below(depth < 3 ? 12 : 8);
    if (kind == 8) return loop(depth);
    if (kind > 8) {
      const std::string head = filled("if (W & 8) {\n", 2) + statements(depth + 1);
      return kind == 9 ? head + "}\n" : head + "} else {\n" + statements(depth + 1) + "}\n";
    }
    return filled(pick({"V = W;", "V += W;", "V ^= W;", "V = V * 3 + 1;", "p0 = P;", "p1 += P;",
                        "f0 = fminf(F, 99);", "f1 = fminf(F, 99);", "d0 = d0 / 2 + F;",
                        "own[V % 9] = W;", "bytes[V % 5] = W;", "if (W % 16 == 3) tile[t] += V;",
                        "if (W % 16 == 5) b[t] += V;", "if (W % 64 == 1) atomicAdd(b + 255, V);",
                        "{ int x[3]; for (int& e : x) e = V; V += x[W % 3]; }",
                        "if (W % 32 == 9) break;", "if (W % 8 == 2) continue;"}),
                  3) +
           "\n";
  }
  std::string statements(int depth) {
    std::string text;
    for (u64 left = 1 + random_.below(depth == 1 ? 8 : 3); left > 0; --left)
      text += statement(depth);
    return text;
  }

  Random random_;
};

/// FAULT chooses one of the seeds' loops. A fence that is never reached keeps a loop interpreted.
std::string random_kernel(u64 first_seed, u32 seeds, bool is_interpreted) {
  std::string text =
      fmt::format("#define TRIP {}\n", is_interpreted ? "if (g) __threadfence()" : "");
  text +=
      "__constant__ unsigned table[6] = {3, 1u << 31, 99, 12345, ~0u, 8};\n---\n"
      "__shared__ unsigned tile[64]; tile[t] = t; unsigned own[9]; unsigned char bytes[5];\n"
      "for (int i = 0; i < 9; ++i) bytes[i % 5] = own[i] = t * i;\n"
      "unsigned long long p0 = t, p1 = ~p0; float f0 = t, f1 = -1; double d0 = 1;\n";
  std::string sum =
      "p0 + (p1 >> 9) + tile[t] + own[t % 9] + bytes[t % 5] + int(f0 + f1) + (d0 > 1)";
  for (int number = 0; number < 12; ++number) {
    text += fmt::format("unsigned w{0} = (t + {0}) * 2654435761u;\n", number);
    sum += fmt::format(" + {} * w{}", 2 * number + 3, number);
  }
  for (u32 seed = 0; seed < seeds; ++seed)
    text += fmt::format("if (FAULT == {}) {}", seed, RandomCode(first_seed + seed).loop(0));
  return text + "a[t] = " + sum + ";";
}

/// LOCKSTEP_LOOP_TRIALS asks for a longer run.
TEST(LaneByLane, RandomLoopsGiveWhatTheInterpreterGives) {
  constexpr u32 seeds = 60;
  const std::string asked = environment("LOCKSTEP_LOOP_TRIALS");
  for (u64 first = 0; first < (asked.empty() ? 2 * seeds : std::stoull(asked)); first += seeds) {
    Device& device = checker_named(first / seeds % 2 == 0 ? "hip:sim64" : "hip:sim32");
    Snippet native(device, random_kernel(first, seeds, false));
    Snippet interpreted(device, random_kernel(first, seeds, true));
    for (u32 seed = 0; seed < seeds; ++seed) {
      for (const u64 items : {1U, 6U, 64U}) {
        SCOPED_TRACE(fmt::format("{} items in\n{}", items, RandomCode(first + seed).loop(0)));
        ASSERT_EQ(native.run({{1}, {items}}, seed), "");
        ASSERT_EQ(interpreted.run({{1}, {items}}, seed), "");
        ASSERT_EQ(native.a, interpreted.a);
        ASSERT_EQ(native.b, interpreted.b);
      }
    }
  }
}

TEST(LaneByLane, LanesMeetAgainAfterLoopsThatOutlastATurn) {
  Snippet snippet(checker_named("hip:sim64"),
                  "int sum = 0;\n"
                  "for (int i = 0; i < (t % 16 == 3 ? 1000 * t : 2); ++i) sum += 2;\n"
                  "a[t] = sum; b[t] = __popcll(__ballot(1));");
  EXPECT_EQ(snippet.run({{1}, {64}}), "");
  EXPECT_THAT((std::array{snippet.a[0], snippet.a[3], snippet.a[51]}),
              testing::ElementsAre(4, 6000, 102000));
  EXPECT_THAT(std::vector(&snippet.b[0], &snippet.b[64]), testing::Each(64));
}

}  // namespace
}  // namespace lockstep

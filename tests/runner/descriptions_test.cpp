// Descriptions of kernels as they stand in a repository.

#include <fmt/format.h>

#include "runner/providers/kernel_signatures.hpp"
#include "runner/providers/scope.hpp"
#include "suites/kit/expression.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using Description = Workspace;

TEST(Expression, FollowsCAndSkipsWhatItDoesNotUse) {
  const Case subject{"scan", {{"n", "0"}, {"wg", "64"}}};
  EXPECT_EQ(evaluate("1 << 2 + 1 | 2^4 & 48", subject), 24U);
  EXPECT_EQ(evaluate("n > 0 && log2(n) < 8 || !n", subject), 1U);
  EXPECT_EQ(evaluate("n == 0 ? wg >> 1 : wg / n", subject), 32U);
  EXPECT_EQ(evaluate_signed("-wg + 1", subject), -63);
  EXPECT_THROW(evaluate("1 << wg", subject), UndefinedValue);
  EXPECT_THROW(check_syntax("n > 0 && nope", subject), UsageError);
}

TEST(Where, MovesASizeToTheNearestThatHolds) {
  const auto moved = [](const char* where, const char* n) {
    Scope scope;
    scope.where = where;
    const Suite& suite = find_suite("reduce");
    return scope.nearest_size(suite.complete(suite.open_case()).with("wg", "96").with("n", n));
  };
  EXPECT_EQ(moved("n >= 2 && n == next_pow2(n)", "0"), 2U);
  EXPECT_EQ(moved("n == 1 << log2(n)", "1025"), 2048U);
  EXPECT_EQ(moved("n % (3 * wg) == 0", "300"), 576U);
  EXPECT_EQ(moved("n % 1000 == 1", "1500"), 2001U);
  EXPECT_EQ(moved("n < 700", "5000"), 699U);
  EXPECT_EQ(moved("wg == 64", "5"), std::nullopt);
}

TEST(KernelSignatures, AreFoundAmongCommentsAttributesAndNamespaces) {
  const auto found = kernel_signatures(R"(// __global__ void commented() {}
    #define MACRO __global__ void in_macro() { \
    }
    __global__ void declared(int);
    namespace a { namespace { template <class T, int N = sizeof(X<T, 2>)>
      __global__ __launch_bounds__(64, 2) void sum(const T in[], unsigned long n) { puts("}"); } } }
    void host() { auto kernel = [](int) {}; kernel(1); }
    kernel __attribute__((reqd_work_group_size(1, 1, 1))) void plain(void) {})");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].brief(), "a::sum<T, N>");
  EXPECT_EQ(found[0].parameters.at(0).type, "const T *");
  EXPECT_EQ(found[0].parameters.at(1).name, "n");
  EXPECT_EQ(found[1].brief(), "plain");
  EXPECT_TRUE(found[1].parameters.empty());
}

TEST_F(Description, ADraftRunsAndNamesakesInAFolderKeepTheirReplays) {
  const std::string source = read_file(source_path("examples/your_project/kernels/sum.cu"));
  for (const std::string folder : {"kernels/right", "kernels/wrong"}) {
    make_directories(path(folder));
    write(folder + "/sum.cu",
          "#include \"logging.h\"\ntypedef unsigned long u64;\n" +
              (folder.ends_with("right") ? source : replaced(source, "at < n", "at + 1 < n")));
    write(folder + "/sum.json", lockstep("init --suite reduce " + folder + "/sum.cu"));
  }
  write("kernels/compile_commands.json", "[]");
  lockstep(
      "run --kernel kernels -d hip:sim32 --profile smoke --no-time -a type=i32 -a wg=64 -a n=70",
      1);
  const Report result = report();
  for (const CaseResult& one : result.cases)
    EXPECT_EQ(one.status == Status::pass, one.axis("impl") == "right_sum") << one.reason;
  ASSERT_EQ(result.head.failures.size(), 1U);
  EXPECT_THAT(shell(result.head.failures[0].smallest.replay).output,
              HasSubstr("reduce (wrong_sum) on hip:sim32: mismatch"));

  EXPECT_THAT(lockstep("run kernels/right/sum.json", 2), HasSubstr("use --kernel"));
  write("kernels/right/sum.json",
        replaced(read_file(path("kernels/right/sum.json")), "sum<", "total<"));
  EXPECT_THAT(
      lockstep(
          "run --kernel kernels/right -d hip:sim32 --profile smoke -a type=i32 -a wg=64 -a n=70",
          1),
      HasSubstr("kernels are: sum<T, Block>"));
}

TEST_F(Description, LoopsCopiesAndFillsRunOnADriverAndAWaiverKeepsTheOtherChecks) {
  write(
      "sort.cl",
      R"(kernel void exchange(global uint* keys, global const int* ones, global int* junk, uint size, uint gap) {
    const uint at = get_global_id(0), other = at ^ gap;
    *junk = at;
    if (FAULT) junk[1] = at;
    if (other < at || *ones != -1) return;
    const uint a = keys[at], b = keys[other];
    if ((a > b) == !(at & size)) keys[at] = b, keys[other] = a;
  })");
  write("sort.json", R"json({"schema": 1, "suite": "bucket_sort", "sources": ["sort.cl"],
    "domain": {"type": "u32", "where": "n >= 2 && n <= 64 && n == next_pow2(n)"},
    "scratch": {"ones": {"type": "i32", "count": 1}, "junk": {"type": "i32", "count": 2}},
    "allow": [{"detector": "race", "at": "sort.cl:3", "reason": "never read"}],
    "launches": [{"copy": "in", "to": "out"}, {"fill": "ones", "value": -1},
      {"for": {"s": "1..log2(n)"}, "launches": [{"for": {"g": "1..s"}, "launches": [
        {"kernel": "exchange", "groups": "n / 2", "wg": 2,
         "args": ["out", "ones", "junk", {"u32": "1 << s"}, {"u32": "1 << (s - g)"}]}]}]}]})json");
  const std::string run =
      "run --kernel sort.json --profile smoke -d opencl:portable --build-options=-DFAULT=";
  EXPECT_THAT(lockstep(run + "0"), HasSubstr("allowed here: never read"));
  EXPECT_EQ(count_status(report(), Status::pass), 6U);
  EXPECT_THAT(lockstep(run + "1 -a n=4", 1), HasSubstr("race at sort.cl:4"));
}

TEST_F(Description, GetsOnlyTheOptInAxesThatItNames) {
  copy("tests/kernels/selection_sort.hip");
  const std::string plain = copy("tests/kernels/selection_sort.json");
  lockstep(
      "run -d hip:sim32 -a n=9 -a data=uniform -a offset=0 -a values=none,u32 -a segment=none,3 -a "
      "stable=false -a order=ascending --kernel " +
      plain);
  std::vector<std::string> ran;
  for (const CaseResult& result : report().cases) {
    if (result.status != Status::out_of_scope) ran.push_back(result.id);
  }
  EXPECT_THAT(ran, ElementsAre("bucket_sort/type=f64/n=9/wg=auto/items=auto/algo=auto/path=auto/"
                               "data=uniform/offset=0/sampled_levels=6/impl=selection_sort"));
  write(plain, replaced(read_file(path(plain)), R"("out",)", R"("out", "offsets",)"));
  EXPECT_THAT(lockstep("run --kernel " + plain, 2),
              HasSubstr(R"(offsets needs "segment" in the domain)"));
}

}  // namespace
}  // namespace lockstep

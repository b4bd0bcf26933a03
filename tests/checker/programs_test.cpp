// `lockstep check`. Each program holds several faults, which its first argument chooses among.

#include <fmt/format.h>

#include "support/json_view.hpp"
#include "support/text.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using testing::ContainsRegex;

class WholeProgram : public Workspace {
 protected:
  /// `before` is line 1, and `body` starts on line 2.
  void write_program(const std::string& name, const std::string& before,
                     const std::string& body) const {
    write(name, fmt::format("{}\nint main(int, char** words) {{ const int FAULT = words[1] ? "
                            "atoi(words[1]) : 0; {}\n}}\n",
                            before, body));
  }
  std::string check(const std::string& name, int fault, int status) const {
    return lockstep(fmt::format("check {} -d hip:sim64 -- {}", name, fault), status);
  }
};

TEST_F(WholeProgram, TheReadmesExampleFailsOnlyAt64Lanes) {
  const std::string output = lockstep("check " + copy("examples/count_positive.hip"), 1);
  EXPECT_THAT(output,
              ContainsRegex("192 of 256.*FAILED on hip:sim64.*divergence.*hip:sim32 passed"));
  EXPECT_EQ(count_status(report(), Status::pass), 1U);
  lockstep("report results --to sarif -o found.sarif");
  const auto results = JsonView::read(path("found.sarif"))["runs"].items().at(0)["results"].items();
  ASSERT_EQ(results.size(), 2U) << "the mask, and the ballot that is cut";
  const JsonView place = results[0]["locations"].items().at(0)["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"].text(), "count_positive.hip");
  EXPECT_EQ(place["region"]["startLine"].count(), 8U);
  lockstep("compare results results");
}

TEST_F(WholeProgram, MisusedMemoryIsNamedWithItsLines) {
  write_program("m.hip",
                "__device__ int table[4]; __global__ void add(int* a, int i) { a[i] += 1; }",
                R"(int host[9] = {}, *a; hipMalloc(&a, 32); hipMemset(a, 0, 32);
    if (FAULT == 1) hipFree(a);
    add<<<1, 1>>>(FAULT == 2 ? host : a, FAULT == 3 ? 8 : 7);
    hipMemcpy(host, a, FAULT == 4 ? 36 : 32, hipMemcpyDeviceToHost);
    hipMemcpyToSymbol(table, host, 8, FAULT == 5 ? 12 : 8);
    if (FAULT == 6) host[0] = a[0];
    if (FAULT == 7) *(volatile int*)nullptr = 1;
    add<<<1, FAULT == 8 ? 2048 : 1>>>(a, 0);
    hipFree(a); if (FAULT == 9) hipFree(a);
    return host[7] != 1;)");
  const std::vector<std::string> findings = {
      "guard: .* device memory allocated at m.hip:2 and freed at m.hip:3, at m.hip:1",
      "guard: .* reads host memory.* launched at m.hip:4",
      "guard: .* 4 bytes past the end of device memory allocated at m.hip:2",
      "guard: a copy reads 4 bytes past the end .* at m.hip:5",
      "guard: a copy writes 4 bytes past the end of 'table' .* at m.hip:6",
      "crash: host code ends with SIGSEGV, since it uses device memory .* at m.hip:7",
      "crash: host code ends with SIGSEGV at m.hip:8",
      "error: add never ran, since its groups have 2048 work-items.* m.hip:9",
      "guard: hipFree frees .* freed at m.hip:10"};
  check("m.hip", 0, 0);
  for (size_t index = 0; index < findings.size(); ++index)
    EXPECT_THAT(check("m.hip", static_cast<int>(index + 1), 1), ContainsRegex(findings[index]));
}

TEST_F(WholeProgram, CudasHostApiWorksAndAMissingWaitShows) {
  write_program(
      "api.cu",
      "__constant__ int step; __managed__ int sum = 5; struct Rows { char* at; size_t pitch; }; "
      "template <class F> __global__ void each(F f) { f(threadIdx.x); } __global__ void twice(int* "
      "a) { *a *= 2; }",
      R"(cudaDeviceProp own; cudaGetDeviceProperties(&own, 0); int width, groups, three = 3, *pinned;
    cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&groups, twice, 64, 0);
    cudaStream_t first, second; cudaStreamCreate(&first); cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEvent_t done; cudaEventCreate(&done); cudaMallocHost(&pinned, 16); cudaMemcpyToSymbol(step, &three, 4);
    Rows rows; cudaMallocPitch(&rows.at, &rows.pitch, 8, 2); cudaMemset2DAsync(rows.at, rows.pitch, 0, 8, 2, first);
    each<<<1, 2, 0, first>>>([=] __device__(int row) { *(int*)(rows.at + row * rows.pitch) += step + row; atomicAdd(&sum, 1); });
    cudaEventRecord(done, first); if (FAULT != 1) cudaStreamWaitEvent(second, done);
    void* arguments[] = {&rows.at}; cudaLaunchKernel(twice, 1, 1, arguments, 0, second);
    cudaMemcpy2DAsync(pinned, 8, rows.at, rows.pitch, 8, 2, cudaMemcpyDeviceToHost, second);
    if (FAULT != 2) cudaStreamSynchronize(second);
    twice<<<1, 5000>>>(pinned); const char* error = cudaGetErrorString(cudaGetLastError());
    printf("%d %d %d: %d %d %d %d, %s\n", own.warpSize, width, groups, pinned[0], pinned[1], pinned[2], sum, error);
    return pinned[0] != 6;)");
  EXPECT_THAT(check("api.cu", 0, 0), HasSubstr("64 64 1: 6 0 4 7, invalid configuration"));
  for (const int fault : {1, 2}) EXPECT_THAT(check("api.cu", fault, 1), HasSubstr("race: "));
}

TEST_F(WholeProgram, AFindingIsShownOnceAndAWaiverCoversOnlyItsLine) {
  write("r.hip", R"(__global__ void k(int* a, int fault) {
    a[0] = threadIdx.x;
    if (fault) a[1] = threadIdx.x;
    if (threadIdx.x > 1) __syncthreads();
    __syncthreads();
  }
  int main(int count, char**) { int* a; hipMalloc(&a, 8); for (int i = 0; i < 9; ++i) k<<<1, 2 + (count > 2)>>>(a, count > 1); })");
  lockstep("check r.hip -d hip:sim32 -- fault", 1);
  std::vector<std::string> found;
  for (const Report whole = report(); const Finding& finding : whole.cases.at(0).findings)
    found.push_back(finding.identity());
  EXPECT_THAT(found, testing::UnorderedElementsAre("race\nr.hip:2", "race\nr.hip:3"));
  write(
      "known.json",
      R"({"schema": 1, "allow": [{"detector": "race", "at": "r.hip:2", "reason": "never read"}]})");
  EXPECT_THAT(lockstep("check r.hip -d hip:sim32 --expect known.json"),
              HasSubstr("allowed here: never read"));
  EXPECT_THAT(lockstep("check r.hip -d hip:sim32 --expect known.json -- fault", 1),
              HasSubstr("r.hip:3"));
  // A known race does not excuse a new fault behind it.
  write("known.json",
        R"({"schema": 1, "expected": [{"id": "check/*", "status": "fail", "detector": "race"}]})");
  lockstep("check r.hip -d hip:sim32 --expect known.json -- fault");
  EXPECT_THAT(lockstep("check r.hip -d hip:sim32 --expect known.json -- fault more", 1),
              HasSubstr("divergence"));
}

TEST_F(WholeProgram, ARaceThatOneTurnOfALockHidesIsFound) {
  write_program(
      "lock.hip",
      "__device__ int lock, data, seen; __global__ void k() { while (atomicCAS(&lock, 0, 1)) {} "
      "__threadfence(); "
      "seen += data; __threadfence(); atomicExch(&lock, 0); if (blockIdx.x == 0) data = 1; }",
      "k<<<2, 1>>>();");
  for (const int seed : {0, 1, 2})
    EXPECT_THAT(lockstep(fmt::format("check lock.hip -d hip:sim32 --seed {}", seed), 1),
                HasSubstr("race:"));
}

TEST_F(WholeProgram, FilesOfEachKindLinkAndMayShareDeviceCode) {
  write("host.cpp", "struct float3 { int own; }; int from_host() { return float3{2}.own; }");
  write("other.cu", "__device__ int base = 3; __device__ int plus(int x) { return x + base; }");
  write_program(
      "main.cu",
      "int from_host(); extern __device__ int plus(int); __device__ void operator+=(float2& a, "
      "float2 b) { a.x += b.y; } "
      "__global__ void k(float2* a) { *a += *a; a->x = plus(a->x); }",
      "float2* a; cudaMallocManaged(&a, 8); *a = make_float2(from_host(), 4); k<<<1, 1>>>(a); "
      "cudaDeviceSynchronize(); return a->x != 9;");
  check("main.cu other.cu host.cpp", 0, 0);
}

TEST_F(WholeProgram, WhatIsLackingIsNamedWithItsLine) {
  write_program("asm.hip",
                R"(__global__ void fine() {} __global__ void odd() { asm volatile("s_nop 7"); })",
                "fine<<<1, 1>>>(); if (FAULT) odd<<<1, 1>>>();");
  EXPECT_THAT(check("asm.hip", 0, 0), HasSubstr("not checked: odd"));
  EXPECT_THAT(check("asm.hip", 1, 3),
              ContainsRegex("not_modelled: asm.hip:1:.*inline assembly: s_nop 7"));
  write_program("call.cu", "", "cudaFreeArray(nullptr);");
  EXPECT_THAT(check("call.cu", 0, 3), ContainsRegex("not_modelled: .*FreeArray.* call.cu:2"));
  write_program("library.cu", "#include <cublas_v2.h>", "");
  EXPECT_THAT(check("library.cu", 0, 1), ContainsRegex("build: library.cu:1:.*cublas_v2.h"));
  EXPECT_THAT(lockstep("check absent.hip", 2), HasSubstr("absent.hip"));
  EXPECT_FALSE(fs::exists(path("results/report.json")));
  lockstep("check asm.hip -d opencl", 2);
}

TEST_F(WholeProgram, NoKernelEndlessWorkAndEndlessOutputAreEachSaid) {
  write_program("odd.hip",
                "__global__ void spin(int n) { for (volatile int i = 0; n; i = i + 1) {} }",
                R"(if (FAULT == 0) return 0;
    spin<<<1, 1>>>(FAULT == 1); if (FAULT == 4) _Exit(0); hipDeviceSynchronize();
    for (volatile bool waits = FAULT == 2; waits;) {}
    for (int i = 0; i < 400000; ++i) fwrite("]]><b>\x1b[2J\xff\0\n", 1, 13, stdout);
    puts("last words"); return 1;)");
  EXPECT_THAT(check("odd.hip", 0, 3), HasSubstr("no kernel ran"));
  const std::string hurried = "check odd.hip -d hip:sim64 --timeout 0.3 -- ";
  EXPECT_THAT(lockstep(hurried + "1", 1),
              ContainsRegex("timeout: spin was still running.*smaller input"));
  EXPECT_THAT(lockstep(hurried + "2", 1), ContainsRegex("timeout: host code .* odd.hip:4"));
  check("odd.hip", 4, 3);
  EXPECT_LT(check("odd.hip", 3, 1).size(), 300'000U);
  const std::string reason = report().cases.at(0).reason;
  EXPECT_LT(reason.size(), 12'000U);
  EXPECT_THAT(reason, testing::EndsWith("last words"));
  EXPECT_EQ(shell("lockstep report results --to junit | xmllint --noout -").status, 0);
}

TEST_F(WholeProgram, ALaunchThatIsOnlyLargeIsAGapAndItsLastGroupRunsFirst) {
  write_program("large.hip",
                "__global__ void k(float* a, long trips, int n, int step) { float v = 1; for (long "
                "i = 0; i < trips; i += step) v = v / 2 + 1; "
                "const int at = blockIdx.x * 64 + threadIdx.x; if (at <= n) a[at] = v; }",
                "float* a; hipMalloc(&a, 4 * ((1 << 24) - 5)); k<<<FAULT > 1 ? 1 : 1 << 18, "
                "64>>>(a, FAULT == 2 ? 1l << 40 : 100000, "
                "(1 << 24) - 6 + (FAULT == 1), FAULT != 3); hipDeviceSynchronize();");
  const std::string hurried = "check large.hip -d hip:sim64 --timeout 0.5 -- ";
  EXPECT_THAT(lockstep(hurried + "0", 3),
              ContainsRegex("too large to check.* of its 262144 groups ran"));
  EXPECT_THAT(lockstep(hurried + "1", 1), HasSubstr("4 bytes past the end"));
  EXPECT_THAT(lockstep(hurried + "2", 3), HasSubstr("0 of its 1 groups ran"));
  EXPECT_THAT(lockstep(hurried + "3", 1), HasSubstr("shows no sign of ending"));
}

TEST_F(WholeProgram, ALoneLanesLoopIsToldFromAnEndlessOneAndItsReadsRaceWithOtherStreams) {
  write_program(
      "lone.hip",
      "__global__ void sum(const int* a, int* total, long trips, int step) { int s = 0; "
      "for (long i = 0; i < trips; i += step) s += a[2 * (i % 2000)]; *total = s; }"
      "__global__ void set(int* item) { *item = 1; }",
      R"(int *a, *total; hipMalloc(&a, 16000); hipMalloc(&total, 4); hipMemset(a, 0, 16000);
    hipStream_t one, other; hipStreamCreate(&one); hipStreamCreate(&other);
    sum<<<1, 1, 0, one>>>(a, total, FAULT < 0 ? 1l << 40 : 2000, FAULT != -2);
    set<<<1, 1, 0, other>>>(a + abs(FAULT)); hipDeviceSynchronize();)");
  check("lone.hip", 3997, 0);
  for (const int item : {1200, 3998}) EXPECT_THAT(check("lone.hip", item, 1), HasSubstr("race: "));
  const std::string hurried = "check lone.hip -d hip:sim64 --timeout 0.3 -- ";
  EXPECT_THAT(lockstep(hurried + "-1", 3), HasSubstr("0 of its 1 groups ran"));
  EXPECT_THAT(lockstep(hurried + "-2", 1), HasSubstr("shows no sign of ending"));
}

TEST_F(WholeProgram, LanesStayInStepWhereARaceIsWaived) {
  write_program("step.hip",
                "__global__ void k(int* a) { for (int i = 0; i < 200; ++i) "
                "if (i % 50 == 49) a[threadIdx.x] = a[threadIdx.x ^ 1] + 1; }",
                "int *a, got[2]; hipMalloc(&a, 8); hipMemset(a, 0, 8); k<<<1, 2>>>(a); "
                "hipMemcpy(got, a, 8, hipMemcpyDeviceToHost); return got[0] != 4 || got[1] != 4;");
  write(
      "known.json",
      R"({"schema": 1, "allow": [{"detector": "race", "at": "step.hip:1", "reason": "in step"}]})");
  check("step.hip --expect known.json", 0, 0);
}

TEST_F(WholeProgram, HostCodeIsNotBlamedForTimeThatLaunchesTook) {
  write_program("many.hip",
                "#include <unistd.h>\n#include <chrono>\nusing Clock = std::chrono::steady_clock;\n"
                "__global__ void k(float* a) { a[blockIdx.x * 64 + threadIdx.x] = 1; }",
                "float* a; hipMalloc(&a, 1 << 22); const auto end = Clock::now() + "
                "std::chrono::milliseconds(FAULT ? 0 : 1800); "
                "do { k<<<FAULT ? 1 : 1 << 14, 64>>>(a); hipDeviceSynchronize(); } "
                "while (Clock::now() < end); sleep(100);");
  const std::string hurried = "check many.hip -d hip:sim64 --timeout 2 -- ";
  EXPECT_THAT(lockstep(hurried + "0", 3), HasSubstr("too large to check"));
  EXPECT_THAT(lockstep(hurried + "1", 1), HasSubstr("host code was still running"));
}

TEST_F(WholeProgram, OneCoreAndSeveralGiveTheSameFindingsAndResults) {
  write_program(
      "cores.hip",
      "__global__ void k(int* a, int* sum, int fault) { const int i = blockIdx.x * 64 + "
      "threadIdx.x; a[i] += i % 7; atomicAdd(sum, a[i]);\n"
      "if (fault == 1 && i == 300000) a[700001] = 1; if (fault == 2 && i % 200003 == 200002) a[-1] "
      "= 1; }",
      R"(int *a, *sum, got; hipMalloc(&a, 4 << 20); hipMalloc(&sum, 4); hipMemset(a, 0, 4 << 20); hipMemset(sum, 0, 4);
    k<<<1 << 14, 64>>>(a, sum, FAULT); hipMemcpy(&got, sum, 4, hipMemcpyDeviceToHost); printf("sum %d\n", got);)");
  EXPECT_THAT(check("cores.hip", 0, 0), HasSubstr("sum 3145722"));
  for (const int fault : {1, 2}) {
    check("cores.hip", fault, 1);
    const std::string on_all = report().cases.at(0).reason;
    EXPECT_EQ(shell(fmt::format("taskset -c 0 lockstep check cores.hip -d hip:sim64 -- {}", fault))
                  .status,
              1);
    EXPECT_EQ(report().cases.at(0).reason, on_all);
  }
}

TEST_F(WholeProgram, MemoryCostsOnlyWhatIsTouchedAndStartsUnset) {
  write_program("big.hip", "__global__ void k(char* a, long at) { a[at] += 1; }",
                R"(char *a, *b, got; hipMalloc(&a, 3ul << 30); hipMemset(a + (5ul << 29), 1, 1);
    for (int made = 0; made < 70000; ++made) if (hipMallocManaged(&b, 1) != hipSuccess) return 1;
    k<<<1, 1>>>(a, (5ul << 29) + FAULT); k<<<1, 1>>>(b, 0); hipMemcpy(&got, a, 1, hipMemcpyDeviceToHost);)");
  EXPECT_THAT(check("big.hip", 0, 0),
              HasSubstr("big.hip:4: this copies device memory that nothing has written"));
  EXPECT_THAT(check("big.hip", 1, 1),
              ContainsRegex("uninitialised: device memory allocated at big.hip:2"));
}

TEST_F(WholeProgram, ARefusedLaunchFailsUnlessItsErrorIsUsed) {
  write_program("l.cu", "#include <unistd.h>\n__global__ void k() {}",
                R"(k<<<1, 1>>>(); cudaDeviceSynchronize();
    if (FAULT == 1) k<<<0, 1>>>();
    if (FAULT == 2) cudaLaunchKernel(k, 1, 2048, nullptr);
    if (FAULT == 3) { k<<<1, 2048>>>(); _exit(0); }
    if (FAULT == 4) { auto unread = cudaLaunchCooperativeKernel(k, 1, 2048, nullptr); }
    if (cudaLaunchKernel(k, 1, 4096, nullptr) == cudaSuccess) return 1;)");
  check("l.cu", 0, 0);
  for (const int fault : {1, 2, 3, 4})
    EXPECT_THAT(check("l.cu", fault, 1),
                ContainsRegex(fmt::format("error: k never ran.*l.cu:{}", fault + 3)));
}

TEST_F(WholeProgram, AnExpectedFindingHidesNeitherTheExitStatusNorAnEarlyEnd) {
  write_program("e.hip",
                "__global__ void k(int* a, int i) { *a = threadIdx.x; a[i] = 0; if (i > 1) asm "
                "volatile(\"s_nop 7\"); }",
                "int* a; hipMalloc(&a, 8); k<<<1, 2>>>(a, 0); k<<<1, 1>>>(a, FAULT == 2 ? 5 : 0); "
                "hipDeviceSynchronize(); return FAULT == 1;");
  write(
      "known.json",
      R"([{"id": "check/impl=e", "status": "fail", "detector": "race"}, {"id": "*", "status": "fail", "detector": "guard"}])");
  check("e.hip --expect known.json", 0, 0);
  EXPECT_THAT(check("e.hip --expect known.json", 1, 1), HasSubstr("own test failed"));
  EXPECT_THAT(check("e.hip --expect known.json", 2, 3), HasSubstr("not checked to its end"));
  EXPECT_EQ(report().cases.at(0).id, "check/impl=e/args=2");
}

TEST_F(WholeProgram, EachWidthGetsThePipedInputAndWhatIsNotReadStays) {
  write_program(
      "p.hip", "__global__ void k() {}",
      R"(k<<<1, 1>>>(); long sum = 0; for (int n; FAULT && scanf("%d", &n) == 1;) sum += n; printf("sum %ld\n", sum);)");
  EXPECT_THAT(shell("seq 30000 | lockstep check p.hip -- 1").output,
              ContainsRegex("sum 450015000.*sum 450015000"));
  EXPECT_THAT(shell("echo unread | { lockstep check p.hip -- 0; cat; }").output,
              testing::EndsWith("unread\n"));
}

TEST_F(WholeProgram, AChildMayAbortAndAFailedAssertionNamesItsLine) {
  write_program("a.hip", "#include <sys/wait.h>\n#include <unistd.h>\n__global__ void k() {}",
                R"(k<<<1, 1>>>(); hipDeviceSynchronize();
    assert(FAULT != 1);
    assert(FAULT != 2);
    if (fork() == 0) abort();
    int status; wait(&status); return WTERMSIG(status) != SIGABRT;)");
  check("a.hip", 0, 0);
  EXPECT_THAT(check("a.hip", 1, 1), HasSubstr("SIGABRT at a.hip:5"));
  EXPECT_THAT(check("a.hip", 2, 1), HasSubstr("SIGABRT at a.hip:6"));
}

TEST_F(WholeProgram, CudasMinMaxAndMasksHaveCudasTypesInAnOldStandard) {
  write_program(
      "c.cu",
      "#include <cooperative_groups.h>\n#include <cuda_bf16.h>\n#include <cuda_fp16.h>\nusing "
      "namespace std; typedef char byte; byte unused;\n"
      "__global__ void k(float* a) { a[0] = min(5, threadIdx.x + 7) / 2 + max('a', 1ul) / 2; "
      "a[1] = __ffs(__ballot_sync(~0u, 1)); a[2] = sizeof(__activemask()) * 8 - warpSize; }",
      "float* a; cudaMallocManaged(&a, 12); k<<<1, 1>>>(a); cudaDeviceSynchronize(); "
      "return a[0] != 50 || a[1] != 1 || a[2] != 0 || ::max(0.25f, 0.75f) != 0.75f || ::min(1ul << "
      "40, 1ul << 41) == 0;");
  lockstep("check c.cu -d hip:sim32 -d hip:sim64 --build-options=-std=c++11");
}

TEST_F(WholeProgram, ACpp20ProgramIsShownItsOwnError) {
  write_program("n.hip",
                "template <class T>  concept Any = true; template <Any T> __global__ void k(T) {}",
                "k<<<1, 1>>>(mistyped);");
  EXPECT_THAT(
      check("n.hip", 0, 1),
      ContainsRegex("build: n.hip:2:[0-9]+: error: use of undeclared identifier 'mistyped'"));
}

TEST_F(WholeProgram, RocprimsSinglePassScanPasses) {
  if (!fs::exists("/usr/include/rocprim")) GTEST_SKIP() << "it needs librocprim-dev";
  write_program("s.hip", "#include <iostream>\n#include <rocprim/device/device_scan.hpp>", R"(
    const size_t n = 40000;
    int* items;
    hipMallocManaged(&items, 2 * n * sizeof(int));
    std::fill_n(items, n, 1);
    void* scratch = nullptr;
    size_t bytes = 0;
    rocprim::inclusive_scan(scratch, bytes, items, items + n, n);
    hipMalloc(&scratch, bytes);
    rocprim::inclusive_scan(scratch, bytes, items, items + n, n);
    hipDeviceSynchronize();
    return items[2 * n - 1] != n;)");
  check("s.hip", 0, 0);
}

TEST_F(WholeProgram, AnEditedOrNewlyHiddenHeaderIsCompiledAgain) {
  fs::create_directory(path("my headers"));
  write_program("h.hip", "#include \"value.h\"\n__global__ void k() {}",
                "k<<<1, 1>>>(); return VALUE;");
  const std::string files = "h.hip --build-options=\"-I'my headers'\"";
  write("my headers/value.h", "#define VALUE 0");
  check(files, 0, 0);
  write("my headers/value.h", "#define VALUE 7");
  EXPECT_THAT(check(files, 0, 1), HasSubstr("status 7"));
  write("value.h", "#define VALUE 8");
  EXPECT_THAT(check(files, 0, 1), HasSubstr("status 8"));
}

TEST_F(WholeProgram, AWaiverNamesOneFile) {
  for (const std::string folder : {"a", "b"}) {
    fs::create_directory(path(folder));
    write(folder + "/k.cuh", "__global__ void " + folder + "(int* p) { *p = threadIdx.x; }");
  }
  write_program("w.hip", "#include \"a/k.cuh\"\n#include \"b/k.cuh\"",
                "int* p; hipMalloc(&p, 4); a<<<1, 2>>>(p); b<<<1, 2>>>(p);");
  const std::string waiver =
      R"({"schema": 1, "allow": [{"detector": "race", "at": "k.cuh:1", "reason": "harmless"}]})";
  write("known.json", waiver);
  EXPECT_THAT(check("w.hip --expect known.json", 0, 2),
              ContainsRegex("could mean .*a/k.cuh or .*b/k.cuh"));
  write("known.json", replaced(waiver, "k.cuh", "a/k.cuh"));
  check("w.hip --expect known.json", 0, 1);
  ASSERT_EQ(report().cases.at(0).findings.size(), 1U);
  EXPECT_THAT(report().cases.at(0).findings[0].locations.at(0).file, testing::EndsWith("b/k.cuh"));
}

TEST_F(WholeProgram, RocprimAndTilesOfSeveralWavesWorkAtBothWidths) {
  write("prim.cu", R"(#include <hip/hip_cooperative_groups.h>
  #include <rocprim/functional.hpp>
  #include <rocprim/block/block_radix_sort.hpp>
  #include <rocprim/block/block_scan.hpp>
  #include <rocprim/warp/warp_reduce.hpp>
  #include <rocprim/warp/warp_scan.hpp>
  #include <rocprim/warp/warp_sort.hpp>
  namespace cg = cooperative_groups;
  __global__ void k(int* wrong) {
    using Scan = rocprim::block_scan<int, 256>;
    using Sort = rocprim::block_radix_sort<unsigned char, 256, 2>;
    using Reduce = rocprim::warp_reduce<int, 16, true>;
    using WaveScan = rocprim::warp_scan<int, 32>;
    __shared__ Scan::storage_type scan;
    __shared__ Sort::storage_type sort;
    __shared__ Reduce::storage_type reduce[16];
    __shared__ WaveScan::storage_type waves[8];
    const int t = threadIdx.x;
    int before, total, through, least = 255 - t;
    Scan().exclusive_scan(2, before, 0, scan);
    unsigned char keys[2] = {(unsigned char)(255 - t), (unsigned char)t};
    Sort().sort(keys, sort);
    Reduce().reduce(1, total, reduce[t / 16]);
    WaveScan().inclusive_scan(1, through, waves[t / 32]);
    __shared__ rocprim::warp_scan<int, 7>::storage_type seven;
    if (t < 7) rocprim::warp_scan<int, 7>().inclusive_scan(1, through, seven);
    rocprim::warp_sort<int, 32>().sort(least);
    const int tile = cg::reduce(cg::tiled_partition<128>(cg::this_thread_block()), t / 128 + 1, cg::plus<int>());
    atomicAdd(wrong, before != 2 * t || keys[1] != t || total != 16 || through != t % 32 + 1 ||
                     least != 224 - t / 32 * 32 + t % 32 || tile != 128 * (t / 128 + 1));
  }
  int main() { int* wrong; hipMallocManaged(&wrong, 4); *wrong = 0; k<<<2, 256>>>(wrong); hipDeviceSynchronize(); return *wrong != 0; })");
  lockstep("check prim.cu");
}

}  // namespace
}  // namespace lockstep

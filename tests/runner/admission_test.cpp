#include "runner/plan/admission.hpp"

#include "runner/providers/provider.hpp"
#include "tests/helpers/made_up_gpu.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using Admitting = Workspace;

TEST_F(Admitting, ScratchCountsBeforeAnyWorkerStarts) {
  Target target{{"hip:0", "amd", 0, made_up_gpu()}};
  DeviceInfo& gpu = target.device.info;
  gpu.language = Language::hip;
  gpu.memory_bytes = gpu.max_buffer_bytes = 40 << 20;
  const auto admitted = [&](const std::string& id, bool is_users_size) {
    const Case partial = Case::parse(id);
    return admit(find_suite(partial.suite).complete(partial), target, {own_provider()->info()},
                 is_users_size ? SizeOrigin::command_line : SizeOrigin::profile);
  };
  // Each has 32 MiB of items, and the sort needs half as much again.
  EXPECT_EQ(admitted("scan/type=u32/n=4194304", true).kind, Admission::Kind::runs);
  EXPECT_THAT(admitted("bucket_sort/n=4194304", false).reason,
              StartsWith("the buffers and scratch need"));
  EXPECT_THROW(admitted("bucket_sort/n=4194304", true), UsageError);
}

TEST_F(Admitting, ASmallCaseWithVastScratchIsRefusedByItsWorker) {
  copy("tests/kernels/plain_sum.cl");
  write("k.json",
        replaced(
            read_file(source_path("tests/kernels/plain_sum.json")), R"("launches")",
            R"("scratch": {"vast": {"type": "u64", "count": "4000000000 * 1000"}}, "launches")"));
  lockstep("run --kernel k.json -d opencl:portable -a n=24 -a data=ones", 3);
  EXPECT_THAT(report().cases.at(0).reason, StartsWith("memory: a buffer needs 29.1 TiB"));
}

}  // namespace
}  // namespace lockstep

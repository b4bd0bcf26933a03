// What a repeated library call costs the host. Usage: call-cost BACKEND
//
// Each primitive is enqueued again and again on a real device, counting builds and allocations,
// which must be none. Those that never wait are also enqueued on a device that does nothing, which
// leaves the library's own time without the driver's. The times are only printed.

#include <fmt/format.h>

#include <cstdlib>

#include "core/idle_device.hpp"
#include "core/trace.hpp"
#include "lockstep.hpp"
#include "runner/execution/guarded_buffers.hpp"
#include "suites/suite_jobs.hpp"
#include "support/stopwatch.hpp"

namespace {

thread_local std::uint64_t allocations = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace lockstep {
namespace {

struct Cost {
  double microseconds = 0;
  u64 allocations = 0;
  size_t builds = 0;
  size_t launches = 0;
  bool synchronises = false;
};

/// Through the suite's own use of the library, as the harness times it.
Cost measure(Device& device, const std::string& id) {
  const Suite& suite = find_suite(Case::parse(id).suite);
  const Case subject = suite.complete(Case::parse(id));
  const Implementation plan = job_of<OwnKernels>(suite).prepare(device, subject);
  const Trial trial = suite.trials(subject, plan.layout, {}).front().make();
  auto specs = suite.buffers(subject);
  specs.insert(specs.end(), plan.scratch.begin(), plan.scratch.end());
  GuardedBuffers buffers(device, specs);
  Bindings bindings{{}, trial.values};
  buffers.bind(bindings);
  buffers.write_inputs(trial.inputs);
  plan.enqueue(bindings);

  Trace trace;
  device.set_trace(&trace);
  plan.enqueue(bindings);
  device.set_trace(nullptr);
  constexpr int calls = 50;
  Cost cost{0, 0, trace.builds.size(), trace.launches.size(), plan.work.synchronises};
  for (int call = 0; call < calls; ++call) {
    device.finish();
    const u64 before = allocations;
    const Stopwatch clock;
    plan.enqueue(bindings);
    cost.microseconds += clock.seconds() * 1e6 / calls;
    cost.allocations += allocations - before;
  }
  device.finish();
  return cost;
}

}  // namespace
}  // namespace lockstep

int main(int count, char** words) try {
  using namespace lockstep;
  const auto device = load_backend(count > 1 ? words[1] : "opencl").open(0, {});
  IdleDevice idle(device->info(), {});
  bool is_clean = true;
  for (const std::string id :
       {"wg_reduce/n=99999", "reduce/n=99999", "scan/n=99999", "select/n=99999",
        "block_sort/n=99999", "bucket_partition/n=99999", "queue/n=9999/rounds=1",
        "bucket_sort/n=99999", "bucket_sort/n=99999/segment=99", "bwt/n=9999/direction=inverse",
        "bwt/n=9999/data=text", "pipeline/n=9/bytes=99/size_bits=4"}) {
    const Cost cost = measure(*device, id);
    fmt::print("{:<34} {} builds, {} allocations, {:>2} launches in {:7.1f} us", id, cost.builds,
               cost.allocations, cost.launches, cost.microseconds);
    if (!cost.synchronises)
      fmt::print(", of which {:.2f} us is the plan's", measure(idle, id).microseconds);
    fmt::print("\n");
    is_clean = is_clean && cost.builds == 0 && cost.allocations == 0;
  }
  return is_clean ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

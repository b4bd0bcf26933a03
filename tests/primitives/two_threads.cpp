// Two threads, each with a queue of its own, prepare and run primitives at once. It is a program of
// its own so that it can be built alone with -Db_sanitize=thread. Usage: two-threads BACKEND

#include <algorithm>
#include <cstdio>
#include <future>
#include <numeric>

#include "lockstep.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

bool sorts_and_scans(const std::string& backend, u64 seed) {
  constexpr ElementType type = ElementType::u32;
  constexpr u64 n = 50021;
  const auto device = load_backend(backend).open(0, {});
  BucketSort sort(*device, {.type = type, .most_items = n});
  Scan scan(*device, {.in_place = true, .typical_size = n});
  const Allocation in = device->allocate(n * sizeof(u32));
  const Allocation out = device->allocate(in.bytes);
  const Allocation scratch =
      device->allocate(std::max(sort.scratch_bytes(n), scan.scratch_bytes(n)));
  Random random(seed);
  std::vector<u32> items(n);
  std::vector<u32> results(n);
  for (int round = 0; round < 20; ++round) {
    std::ranges::generate(items, [&] { return static_cast<u32>(random.next()); });
    device->write(in.buffer(type), std::as_bytes(std::span(items)));
    sort.enqueue(in.buffer(type), out.buffer(type), scratch.buffer());
    scan.enqueue(out.buffer(type), out.buffer(type), scratch.buffer(), {});
    device->read(out.buffer(type), std::as_writable_bytes(std::span(results)));
    std::ranges::sort(items);
    std::inclusive_scan(items.begin(), items.end(), items.begin());
    if (items != results) return false;
  }
  return true;
}

}  // namespace
}  // namespace lockstep

int main(int count, char** words) try {
  const std::string backend = count > 1 ? words[1] : "opencl";
  auto other = std::async(std::launch::async, lockstep::sorts_and_scans, backend, 1);
  const bool is_right = lockstep::sorts_and_scans(backend, 2) && other.get();
  std::puts(is_right ? "Both threads got right answers." : "A thread got a wrong answer.");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

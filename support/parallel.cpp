#include "support/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "support/arithmetic.hpp"

namespace lockstep {

unsigned usable_cores() {
  static const unsigned cores = [] {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1U;
    return static_cast<unsigned>(std::max(1, CPU_COUNT(&allowed)));
  }();
  return cores;
}

void for_each_chunk(std::uint64_t count,
                    const std::function<void(std::uint64_t, std::uint64_t)>& work,
                    std::uint64_t chunk) {
  const std::uint64_t chunks = ceil_div(count, chunk);
  std::atomic<std::uint64_t> next = 0;
  const auto drain = [&] {
    for (std::uint64_t index = next++; index < chunks; index = next++) {
      work(index * chunk, std::min(count, (index + 1) * chunk));
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::uint64_t>(chunks, usable_cores())) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& helper : helpers) helper.get();
}

}  // namespace lockstep

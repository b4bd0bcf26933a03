#include "support/parallel.hpp"

#include <pthread.h>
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

void start_on_other_core(std::jthread& thread) {
  cpu_set_t allowed;
  const int own = sched_getcpu();
  if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(static_cast<size_t>(own), &others);
  // The first call moves it, and the second lets it go anywhere again. Either may fail harmlessly.
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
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
  std::vector<std::future<void>> outcomes;
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min<std::uint64_t>(chunks, usable_cores())) {
    std::packaged_task<void()> task(drain);
    outcomes.push_back(task.get_future());
    start_on_other_core(helpers.emplace_back(std::move(task)));
  }
  drain();
  for (auto& outcome : outcomes) outcome.get();
}

}  // namespace lockstep

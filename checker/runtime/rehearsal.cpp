#include "checker/runtime/rehearsal.hpp"

namespace lockstep::checker {

void rehearse(Scheduler& scheduler, Job job) {
  constexpr u64 most_items = 1 << 12;
  constexpr u64 most_bytes = 4 << 20;
  constexpr int rehearsals = 12;
  if (job.kernel.releases == 0 ||
      job.shape.groups.total() * job.shape.group_size.total() > most_items)
    return;
  const MemoryMap memory(job);
  if (memory.global_bytes() > most_bytes) return;
  std::vector<std::pair<u8*, std::vector<u8>>> saved;
  for (const Region& region : memory.regions()) {
    if (region.is_read_only) continue;
    auto* data =
        reinterpret_cast<u8*>(region.begin + region.shift);  // NOLINT(performance-no-int-to-ptr)
    for (u8* bytes : {data, region.is_written}) {
      if (bytes != nullptr) saved.emplace_back(bytes, std::vector(bytes, bytes + region.bytes));
    }
  }
  job.is_silent = true;
  for (int done = 0; done < rehearsals; ++done) {
    job.seed = random_at(job.seed, 0);
    scheduler.run(job);
    for (const auto& [place, bytes] : saved) std::ranges::copy(bytes, place);
  }
}

}  // namespace lockstep::checker

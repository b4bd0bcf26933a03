#include "reference/pipeline.hpp"

#include "reference/bwt.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace lockstep::reference {
namespace {

struct Candidate {
  size_t position;
  u32 size;
  Digest digest;
};

void advance_all(std::span<Candidate> candidates, const StepRunner& step) {
  const size_t batch = 4 * size_t{usable_cores()};
  for (size_t first = 0; first < candidates.size(); first += batch) {
    const auto some = candidates.subspan(first, std::min(batch, candidates.size() - first));
    std::vector<std::vector<u8>> buffers(some.size());
    std::vector<u32> primaries(some.size());
    const auto for_each = [&](const char* name, const std::function<void(u64)>& work) {
      step(name, [&] {
        for_each_chunk(
            some.size(), [&](u64 index, u64) { work(index); }, 1);
      });
    };
    for_each("generate",
             [&](u64 at) { buffers[at] = generate_buffer(some[at].digest, some[at].size); });
    for_each("bwt", [&](u64 at) {
      std::vector<u8> transform(buffers[at].size() + 1);
      primaries[at] = bwt(buffers[at], transform);
      buffers[at] = std::move(transform);
    });
    for_each("digest", [&](u64 at) { some[at].digest = digest_of(buffers[at], primaries[at]); });
  }
}

}  // namespace

std::vector<u8> generate_buffer(const Digest& digest, u32 size) {
  u64 seed = 0;
  for (size_t word = 0; word < digest.size(); ++word) seed = random_at(seed ^ digest[word], word);
  std::vector<u8> bytes(size);
  for (u32 at = 0; at < size; ++at)
    bytes[at] = static_cast<u8>(random_at(seed, at / 8) >> (at % 8 * 8));
  return bytes;
}

Digest digest_of(std::span<const u8> transform, u32 primary) {
  u64 sum = random_at(transform.size() - 1, primary);
  for (size_t at = 0; at < transform.size(); at += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, &transform[at], std::min(sizeof word, transform.size() - at));
    sum += random_at(word, at / sizeof word);
  }
  return {random_at(sum, 0), random_at(sum, 1), random_at(sum, 2), random_at(sum, 3)};
}

u64 pipeline(const PipelineRule& rule, const HostArray& ids, const HostArray& sizes,
             const HostArray& digests, const HostArray& selected, const StepRunner& step) {
  std::vector<Candidate> candidates;
  for (const u32 id : ids.as<u32>())
    candidates.push_back({candidates.size(), rule.first_size, {id}});
  advance_all(candidates, step);
  step("queue", [&] {
    for (Candidate& one : candidates) one.size += static_cast<u32>(one.digest[0]) & rule.size_mask;
    std::erase_if(candidates, [&](const Candidate& one) { return one.size >= rule.limit; });
  });
  advance_all(candidates, step);
  u64 matches = 0;
  step("select", [&] {
    std::ranges::fill(sizes.as<u32>(), 0);
    std::ranges::fill(digests.as<u64>(), 0);
    for (const Candidate& one : candidates) {
      sizes.as<u32>()[one.position] = one.size;
      std::ranges::copy(one.digest, &digests.as<u64>()[one.position * one.digest.size()]);
      if (one.digest[3] >= rule.target) continue;
      if (matches < selected.size()) selected.as<u64>()[matches] = ids.as<u32>()[one.position];
      ++matches;
    }
  });
  return matches;
}

}  // namespace lockstep::reference

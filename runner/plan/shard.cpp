#include "runner/plan/shard.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  const auto is_count = [](const std::string& part) { return is_digits(part) && part.size() < 10; };
  if (parts.size() == 2 && std::ranges::all_of(parts, is_count)) {
    Shard shard{std::stoull(parts[0]), std::stoull(parts[1]), ""};
    if (shard.is_valid()) return shard;
  }
  throw UsageError(fmt::format("--shard takes I/N, with I from 1 to N and N up to {}, not '{}'",
                               Shard::most, text));
}

/// A rung's time is judged from those below it, so a ladder stays together.
u64 peers_key(const PlannedCase& planned) {
  if (planned.ladder > 0) return planned.ladder;
  const std::string& id = planned.id;
  return hash_number(std::string_view(id).substr(0, id.rfind("/impl=")));
}

}  // namespace

Shard take_shard(std::string_view text, u64 seed, Plan& plan) {
  Shard shard = parse_shard(text);
  struct Peers {
    u64 count = 0;
    u64 shard = 0;
  };
  std::unordered_map<u64, Peers> groups;
  u64 identity = seed;
  for (const PlannedCase& planned : plan.cases) {
    ++groups[peers_key(planned)].count;
    identity = identity * 31 + hash_number(planned.id);
  }
  shard.sweep = fmt::format("{:016x}", identity);

  std::set<std::pair<u64, u64>> by_load;
  for (u64 index = 1; index <= shard.count; ++index) by_load.emplace(0, index);
  std::vector<PlannedCase> own;
  for (PlannedCase& planned : plan.cases) {
    Peers& peers = groups[peers_key(planned)];
    if (peers.shard == 0) {
      const auto [load, lightest] = by_load.extract(by_load.begin()).value();
      peers.shard = lightest;
      by_load.emplace(load + peers.count, lightest);
    }
    if (peers.shard == shard.index) own.push_back(std::move(planned));
  }
  plan.cases = std::move(own);
  return shard;
}

}  // namespace lockstep

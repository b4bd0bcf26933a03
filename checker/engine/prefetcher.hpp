// Fetches device memory into the processor's cache before a kernel asks for it.
//
// How it works. Waves run in a random order, which hides a kernel's pattern from the processor.
// Yet one instruction, in the waves that have one number within their groups, mostly moves through
// memory by a steady distance: from group to group, or from trip to trip of a loop. So each access
// is expected to be followed by one as far on as it is from the last.
#pragma once

#include <algorithm>
#include <utility>

#include "checker/engine/access.hpp"

namespace lockstep::checker {

class Prefetcher {
 public:
  /// GCC drops a call that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void on_access(u32 wave_number, const Access& access) {
    constexpr u32 most_runs = 4;
    u64 further_runs = access.starts;
    for (u32 run = 0; run < most_runs; ++run) further_runs &= further_runs - 1;
    if (access.stride != access.bytes || further_runs != 0 || is_one_lane(access.lanes)) return;
    const u64 place = access.in_region + access.lowest;
    u64& last = last_places_[(33 * access.site + wave_number) % last_places_.size()];
    const u64 origin = access.in_region + (place - std::exchange(last, place));
    // This is for_each_run written out, since GCC drops the prefetches from a lambda.
    for (u64 starts = access.starts; starts != 0; starts &= starts - 1) {
      const u32 first = first_lane(starts);
      const u64 followers = (access.lanes & ~access.starts) >> first >> 1U;
      const u64 begin = origin + access.offsets[first];
      const u64 bytes = u64{1 + first_lane(~followers)} * access.bytes;
      const u64 end = std::min(begin + bytes, access.region->bytes);
      for (u64 at = begin; at < end; at += cache_line) __builtin_prefetch(access.region->data + at);
    }
  }

 private:
  static constexpr u64 cache_line = 64;

  std::array<u64, 2048> last_places_ = {};  ///< by a hash of the site and the wave's number
};

}  // namespace lockstep::checker

// One step's access to memory, and how its addresses are looked up.
//
// How it works. The first lane's address names an allocation or variable. One vector pass then
// turns all the addresses into offsets in it, and finds their least and greatest, their alignment,
// and the runs of lanes whose addresses advance evenly. So the bounds are checked once for the
// wave. Lanes whose addresses lie elsewhere are looked up in the same way afterwards.
#pragma once

#include "checker/analyses/wave_access.hpp"
#include "checker/engine/device_memory.hpp"
#include "checker/engine/wave.hpp"

namespace lockstep::checker {

/// The lanes of a step whose addresses lie in one allocation or variable.
struct Access : WaveAccess {
  u64 address;       ///< of offset 0
  std::byte* data;   ///< likewise
  bool is_watched;   ///< for races
  Region* region;    ///< if it is device memory
  u64 in_region;     ///< the place of offset 0
  u8* origins;       ///< of each byte, if it is shared or private memory
  u64* unset_bytes;  ///< the count of those that have one

  [[nodiscard]] u64 span() const { return u64{highest} - lowest + bytes; }
};

struct AccessRequest {
  const u64* addresses;  ///< a spare one must follow the last lane's
  u64 offset;            ///< added to each
  u32 site;
  u32 bytes;
  bool writes;
};

/// Fills in `access` for the first of `lanes`, and for those of the others that lie with it. If the
/// first is out of bounds, it reports that, sets `access.lanes` to that lane, and returns false.
bool locate(Wave& wave, const AccessRequest& request, u64 lanes, Access& access);

/// A variable or allocation in which an aligned access to set bytes can be no finding.
struct QuietMemory {
  u64 address = 0;
  u64 bytes = 0;
  std::byte* data = nullptr;
  u64 position = 0;  ///< in device memory, or 0
  // Of a private variable. Other memory is all set.
  const u8* origins = nullptr;
  u64* unset_bytes = nullptr;
  u32 lane_bytes = 0;  ///< from one lane's copy to the next
};

/// It has no bytes if the address lies in no such memory.
QuietMemory find_quiet_memory(Wave& wave, u64 address, bool writes);

/// Before the access's bytes are changed.
void prepare_to_write(Wave& wave, const Access& access);
/// What is unset of `size` bytes at this offset. Unset device memory is poison, so `bits` may
/// change.
Unset read_unset(Wave& wave, const Access& access, u32 offset, u32 size, u64& bits);
void write_unset(const Access& access, u32 offset, u32 size, Unset unset);
[[nodiscard]] inline bool may_be_unset(const Access& access) {
  if (access.region == nullptr) return access.unset_bytes != nullptr && *access.unset_bytes != 0;
  // A scan of a longer range would cost more than a look at each lane.
  constexpr u64 longest_scan = 2048;
  const u64 begin = access.in_region + access.lowest;
  return access.span() <= longest_scan ? !access.region->is_set(begin, access.span())
                                       : !access.region->is_set_below(begin + access.span());
}

}  // namespace lockstep::checker

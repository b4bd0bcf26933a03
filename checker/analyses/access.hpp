#pragma once

#include "checker/engine/memory_map.hpp"
#include "checker/engine/work_group.hpp"

namespace lockstep::checker {

/// An access that is about to happen.
struct Access {
  WorkItem& item;
  u32 site;
  u64 address;
  u64 bytes;
  bool writes;
  bool changes = false;  ///< what it writes differs from what is there
  Place place = {};
};

/// Such as "reads" or "atomically updates".
inline std::string verb_for(const Site& site, bool writes) {
  if (site.has(Site::is_atomic)) return writes ? "atomically updates" : "atomically reads";
  return writes ? "writes" : "reads";
}

}  // namespace lockstep::checker

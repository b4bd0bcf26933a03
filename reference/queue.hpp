#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep::reference {

struct Record {
  u32 id;
  std::array<u32, 8> digest;

  auto operator<=>(const Record&) const = default;
};

/// A bounded queue whose pops take the newest records.
struct Queue {
  u64 capacity = 0;
  u32 base = 147253;
  u32 mask = 0xfffff;
  std::vector<Record> records = {};
  u64 dropped = 0;

  [[nodiscard]] u32 derived_size(const Record& record) const {
    return base + (record.digest[0] & mask);
  }

  /// Adds the records whose derived size is below `limit`, and counts those that do not fit.
  void append(std::span<const Record> offered, u64 limit) {
    for (const Record& record : offered) {
      if (derived_size(record) >= limit) continue;
      if (records.size() < capacity) {
        records.push_back(record);
      } else {
        ++dropped;
      }
    }
  }

  /// The last `k` records, or none if there are fewer.
  std::vector<Record> pop(u64 k) {
    if (k > records.size()) return {};
    std::vector<Record> taken(records.end() - static_cast<i64>(k), records.end());
    records.resize(records.size() - k);
    return taken;
  }
};

}  // namespace lockstep::reference

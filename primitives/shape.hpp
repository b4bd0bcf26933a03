#pragma once

#include <optional>
#include <string>

#include "core/device.hpp"

namespace lockstep {

/// `native` uses the vendor's fast paths; `portable` only what every device has.
enum class Path : u8 { portable, native };

inline std::string name_of(Path path) { return path == Path::native ? "native" : "portable"; }

/// How a primitive is laid out on a device. No choice here changes what it computes.
struct Shape {
  Extent wg;
  u64 items = 1;  ///< for each work-item
  std::string algo;
  Path path = Path::portable;
  u64 groups_per_unit = 1;  ///< reduce: groups for each compute unit
  u64 prefetch_bytes = 0;   ///< single-pass scan: how far ahead a group prefetches

  [[nodiscard]] u64 tile() const { return wg.total() * items; }
};

/// The choices a caller fixes. The rest are tuned for the device.
struct ShapeRequest {
  std::optional<Extent> wg = {};
  std::optional<u64> items = {};
  std::optional<std::string> algo = {};
  std::optional<Path> path = {};
  std::optional<u64> groups_per_unit = {};
  std::optional<u64> prefetch_bytes = {};
};

inline constexpr u64 max_items_per_work_item = 128;

}  // namespace lockstep

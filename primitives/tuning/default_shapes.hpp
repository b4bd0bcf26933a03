// The shapes that a plan takes where no tuning file has an entry.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "primitives/shape.hpp"

namespace lockstep {

inline constexpr u64 any_size = ~u64{0};
/// Up to so many bytes, a checker may get narrow groups, with which few items reach every level of
/// an algorithm. Beyond that it gets whole waves, which it runs several times as fast.
inline constexpr u64 small_on_checker = 512 << 10;

/// Which devices a row is for. The hopper rows were measured on an H100, and the cpu rows on PoCL.
/// The gpu rows are cautious, and never wait between groups.
enum class Family : u8 { hopper_opencl, hopper, gpu, cpu, checker };

struct ShapeRow {
  Family family;
  u64 largest_bytes;  ///< of the whole array
  const char* algo;
  u64 wg;
  u64 bytes_per_work_item;
  u64 groups_per_unit = 1;
  u64 prefetch_bytes = 0;
  u64 largest_element = 8;  ///< bytes
};

/// A constant of this type, beside a plan, gives the rows for a TuningKey's `primitive`. A device
/// takes the first row that covers it.
class DefaultShapes {
 public:
  DefaultShapes(std::string_view primitive, std::vector<ShapeRow> rows);

  static Shape find(const DeviceInfo& device, std::string_view primitive, u64 element_bytes, u64 n);
  /// In items, of each row that the device takes at some size.
  static std::set<u64> largest_sizes(const DeviceInfo& device, std::string_view primitive,
                                     u64 element_bytes);
};

}  // namespace lockstep

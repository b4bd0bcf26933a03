// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <vector>

#include <string>

#include "core/host_array.hpp"

namespace lockstep {

/// The items of a 1-D array, or of one column of a 2-D one. Throws a UsageError with the cause.
HostArray parse_npy(std::string_view bytes, const std::string& column);
/// What precedes the items of a 1-D array.
std::string npy_header(ElementType type, u64 count);

struct ShapedArray {
  HostArray items;  ///< in row-major order
  std::vector<u64> shape;
};
/// An array of any number of dimensions.
ShapedArray parse_whole_npy(std::string_view bytes);

}  // namespace lockstep

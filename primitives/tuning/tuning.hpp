#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "primitives/shape.hpp"

namespace lockstep {

/// Beyond this size, no tuned shape changes.
inline constexpr u64 huge_size = u64{1} << 28U;

struct TuningKey {
  std::string_view primitive;
  u64 element_bytes;  ///< of the accumulator
  u64 n;
  std::string_view suite = {};  ///< whose measured shapes apply; empty for none
  ElementType type = ElementType::u8;
};

/// Fills in what `request` leaves open, shrinking the tuned choices until the shape fits the
/// device. Throws Unsupported if the fixed ones cannot fit, and UsageError if they make no sense.
Shape resolve_shape(const Device& device, const TuningKey& key, const ShapeRequest& request,
                    std::span<const std::string_view> algorithms,
                    const std::function<u64(const Shape&)>& local_bytes);

}  // namespace lockstep

#pragma once

#include <array>
#include <string_view>

#include "primitives/shape.hpp"

namespace lockstep {

/// Runs the in-kernel function `group_sort` over an array: each group sorts its own tile.
///
///     BlockSort sort(device, {.type = ElementType::f32, .shape = {.wg = Extent{64}, .items = 8}});
///     sort.enqueue(in, out);
class BlockSort {
 public:
  static constexpr std::array<std::string_view, 3> algorithms = {"bitonic", "merge", "network"};
  static constexpr u64 most_items = 64;
  struct Options {
    ElementType type = ElementType::u32;
    std::optional<ElementType> value_type = {};
    bool is_descending = false;
    /// In place of the keys' own order: an expression of `a` and `b`, the keys' bits as unsigned
    /// integers, that is true if `a` goes first.
    std::string comparator = {};
    bool is_stable = false;
    ShapeRequest shape = {};
    u64 typical_size = u64{1} << 28U;  ///< only steers the tuning
  };

  BlockSort(Device& device, const Options& options);

  /// Why these options cannot go together, or an empty string.
  static std::string conflict(const Options& options);

  void enqueue(const Buffer& in, const Buffer& out);
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
               const Buffer& values_out);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  Device& device_;
  Options options_;
  Shape shape_;
  std::unique_ptr<Kernel> kernel_;
};

/// The local memory that `group_sort` takes, or a little more.
u64 group_sort_bytes(const Shape& shape, u64 key_bytes, u64 value_bytes);

}  // namespace lockstep

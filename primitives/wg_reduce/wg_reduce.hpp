#pragma once

#include <array>
#include <string_view>

#include "core/operators.hpp"
#include "primitives/shape.hpp"

namespace lockstep {

/// Runs the in-kernel function `wg_reduce` over an array, one item for each work-item, so that
/// each output is the total of its group.
class WgReduce {
 public:
  static constexpr std::array<std::string_view, 4> algorithms = {"tree", "wave", "atomic",
                                                                 "builtin"};
  struct Options {
    ElementType type = ElementType::u32;
    Op op = Op::add;
    u64 calls = 1;  ///< the items are dealt among this many calls on one scratch
    ShapeRequest shape = {};
    u64 typical_size = u64{1} << 28U;  ///< only steers the tuning
  };

  WgReduce(Device& device, const Options& options);

  void enqueue(const Buffer& in, const Buffer& out);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The longest chain of additions behind one result, which bounds a float sum's error.
  [[nodiscard]] u64 addition_depth() const;

 private:
  Device& device_;
  Options options_;
  Shape shape_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace lockstep
